import shutil
import sys

import pytest

from reviews.reviewers.commands.check import run_check
from reviews.reviewers.commands.command import run_command
from reviews.reviewers.commands.replies import gist
from tests.shell_jobs import shell_job

NODE = """
Error.stackTraceLimit = 5000
for (let n = 0; n < 40; n++) console.error('note', n)
const down = n => { if (!n) throw new TypeError('no ' + 'such plugin'); down(n - 1) }
down(3000)
"""
PYTHON = """
def down(n): return up(n - 1) if n else {}['no ' + 'such plugin']
def up(n): return down(n)
down(400)
"""


@pytest.mark.parametrize("command", [["node", "-e", NODE], [sys.executable, "-c", PYTHON]], ids=["node", "python"])
def test_the_cause_of_a_long_stack_trace_is_named(two_commits, command):
    if not shutil.which(command[0]):
        pytest.skip("node is not installed")
    reply = run_command(shell_job(two_commits, command), "")
    assert (reply.state, "no such plugin" in reply.cause, "no such plugin" in reply.stderr) == ("failed", True, True)
    assert len(reply.cause) < 1_600 < 20_000 < len(reply.stderr) < 65_000


@pytest.mark.parametrize(
    "cause", ["panic: nil map", "thread 'main' panicked at a.rs", "java.io.IOException: full", "fatal: bad object"]
)
def test_the_cause_is_found_amid_other_lines(cause):
    assert cause in gist("starting\n" * 50 + f"{cause}\n" + "main.run(0x1)\n\t/src/main.go:12\n" * 50)


def test_both_ends_of_a_flood_of_errors_are_kept(two_commits):
    reply = run_command(shell_job(two_commits, "(echo first; yes é | head -n 200000; echo last) >&2; exit 2"), "")
    assert set(reply.stderr.split()) == {"first", "é", "[...]", "last"}


@pytest.mark.parametrize(
    ("run", "ending"),
    [
        (run_command, "exit 1"),
        (run_command, """printf '{"summary": "%s", "findings": [{"title": "See %s"}]}' $OWN_KEY $OWN_KEY"""),
        (lambda job, _: run_check(job), "true"),
    ],
)
def test_keys_are_masked_in_all_that_it_prints(two_commits, home, monkeypatch, run, ending):
    monkeypatch.setenv("OWN_KEY", "plain-words-of-its-own")
    monkeypatch.setenv("DATABASE_URL", "postgres://ledger:plain%20words@db.invalid/ledger")
    (home / "secret").write_text("plain-words-that-sign\n")
    script = f"say() {{ echo $OWN_KEY plain words plain-words-that-sign; }}; say; say >&2; {ending}"
    reply = run(shell_job(two_commits, script, env=["OWN_KEY"]), "")
    assert "****" in reply.raw
    assert "words" not in repr(reply)
