import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from reviews.config import Config
from reviews.reviewers.commands.command import run_command
from reviews.rules.limits import Limits
from tests.shell_jobs import CLEAN, CONFINED, eventually, is_running, shell_job

ONE = """echo '{"findings": [{"title": "Bug"}]}'"""
LINE = """echo '{"message": "Bug", "location": {"path": "app.py"}}'"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lets a parent adopt orphans.")


@pytest.mark.parametrize(
    ("script", "state", "cause"),
    [
        (CLEAN, "reported", ""),
        (f"{ONE}; exit 1", "reported", ""),
        (f"{CLEAN}; exit 1", "failed", "status 1. Its report holds no observation"),
        ("echo 429 rate limited >&2; exit 3", "failed", "status 3. Standard error: 429 rate limited"),
        (f"{LINE}; kill -KILL $$", "failed", "signal 9"),
        (f"{LINE}; exit 137", "failed", "signal 9" if CONFINED else "status 137"),
        (f"{LINE}; kill -SEGV $$", "failed", "signal 11"),
        ("echo Looks good to me", "malformed", "No report was found"),
        ("true", "malformed", "empty"),
        ("""printf '{"findings": [{"title": "a"}, {"ti'""", "malformed", "cut off"),
        ("""echo '{"findings": [], "error": "no credit"}'""", "failed", "no credit"),
        (["no-such-program"], "failed", "'no-such-program' could not be started: No such file"),
        (["ruff check"], "failed", "separate items"),
        (["./app.py"], "failed", "Permission denied"),
        (["echo", "a\0"], "failed", "could not be started"),
        ([""], "failed", "could not be started"),
    ],
)
def test_how_a_command_ends(two_commits, script, state, cause):
    reply = run_command(shell_job(two_commits, script), "")
    assert (reply.state, reply.report is not None, reply.read) == (state, state == "reported", None)
    assert cause in reply.cause
    assert bool(reply.cause) == bool(cause)


def test_it_gets_its_brief_its_packet_and_a_cleaned_environment(two_commits, monkeypatch):
    for name in ("OPENAI_API_KEY", "DATABASE_URL", "GIT_DIR", "WANTED"):
        monkeypatch.setenv(name, "value")
    monkeypatch.setenv("PATH", f".:{os.environ['PATH']}")
    program = (
        "import json, os, sys; packet = json.load(open(os.environ['REVIEW_PACKET']));"
        "print(json.dumps({'findings': [], 'seen': [sys.stdin.read(), packet['head'], os.getcwd(), dict(os.environ)]}))"
    )
    monkeypatch.delenv("GIT_DIR")
    job = shell_job(two_commits, [sys.executable, "-c", program], env=["WANTED"])
    monkeypatch.setenv("GIT_DIR", "value")
    brief, head, folder, environment = json.loads(run_command(job, "Größe " * 100_000).raw)["seen"]
    assert (brief, head) == ("Größe " * 100_000, job.packet.head)
    assert [name for name, value in environment.items() if value == "value"] == ["WANTED"]
    assert not environment["REVIEW_PACKET"].startswith(folder)
    assert Path(environment["TMPDIR"]).parent == Path(folder).parent
    assert "." not in environment["PATH"].split(":")


def test_a_brief_that_is_never_read_blocks_nothing(two_commits):
    assert run_command(shell_job(two_commits, CLEAN), "x" * 5_000_000).state == "reported"


def test_a_flood_of_output_is_malformed_and_one_of_errors_is_harmless(two_commits):
    small = {"config": Config(limits=Limits(report_bytes=1000))}
    reply = run_command(shell_job(two_commits, f"{CLEAN}; yes ''", job=small), "")
    assert (reply.state, len(reply.raw)) == ("malformed", 1000)
    assert "limits.report_bytes" in reply.cause
    assert run_command(shell_job(two_commits, f"yes | head -c 3000000 >&2; {CLEAN}", job=small), "").state == "reported"


def test_a_report_printed_before_a_hang_does_not_count(two_commits):
    reply = run_command(shell_job(two_commits, f"{CLEAN}; sleep 600", seconds=1), "")
    assert (reply.state, reply.report) == ("missing", None)
    assert "deadline" in reply.cause


def test_stopping_ends_a_command_that_ignores_sigterm(two_commits, tmp_path):
    pid = tmp_path / "pid"
    job = shell_job(two_commits, f"trap '' TERM; sleep 600 & echo $! > {pid}; wait", seconds=600)
    threading.Thread(target=lambda: (eventually(lambda: pid.exists() and pid.read_text()), job.stop.set())).start()
    reply = run_command(job, "")
    assert (reply.state, reply.cause) == ("missing", "It was stopped before it finished.")
    assert not is_running(pid.read_text())


@pytest.mark.parametrize("start", ["", pytest.param("setsid", marks=linux_only)])
def test_what_it_left_running_is_ended_and_not_waited_for(two_commits, tmp_path, start):
    pid = tmp_path / "pid"
    script = f"{start} sh -c 'sleep 600 & echo $! > {pid}; wait' & until [ -s {pid} ]; do sleep 0.01; done; {CLEAN}"
    assert run_command(shell_job(two_commits, script), "").state == "reported"
    assert not is_running(pid.read_text())


def test_a_command_is_ended_even_if_its_watchdog_is_killed(two_commits, tmp_path):
    pid = tmp_path / "pid"
    script = f"echo $$ > {pid}; sleep 0.5; kill -KILL $PPID; exec sleep 600"
    reply = run_command(shell_job(two_commits, script, job={"config": Config(commands={"confine": False})}), "")
    assert reply.state == "failed"
    assert eventually(lambda: not is_running(pid.read_text()))


@linux_only
def test_a_command_inherits_only_its_three_streams(two_commits):
    reply = run_command(shell_job(two_commits, "ls /proc/$$/fd"), "")
    assert reply.raw.split() == ["0", "1", "2"]


def test_nothing_is_left_when_the_ledger_is_killed(two_commits, tmp_path):
    pid, scratch = tmp_path / "pid", tmp_path / "scratch dir"
    program = (
        "from reviews.reviewers.commands.command import run_command; from tests.repos import Repo;"
        "from tests.shell_jobs import shell_job;"
        f"run_command(shell_job(Repo('{two_commits.path}'), 'sleep 600 & echo $! > {pid}; wait', 600), '')"
    )
    environment = os.environ | {"TMPDIR": str(scratch)}
    root = Path(__file__).parents[3]
    with subprocess.Popen([sys.executable, "-c", program], cwd=root, env=environment, start_new_session=True) as ledger:
        started = eventually(lambda: pid.exists() and pid.read_text())
        had_folder = os.listdir(scratch)
        os.killpg(ledger.pid, signal.SIGKILL)
    assert started
    assert had_folder
    assert eventually(lambda: not is_running(pid.read_text()) and not os.listdir(scratch))


def test_real_ruff_reports_repository_paths(two_commits):
    two_commits.commit({"café menu.py": "import os\neval(input())\n"})
    command = ["ruff", "check", "--select", "F,S", "--output-format", "sarif", "."]
    report = run_command(shell_job(two_commits, command), "").report
    assert [(found.path, found.line, found.rule, found.category) for found in report.findings] == [
        ("café menu.py", 1, "F401", ""),
        ("café menu.py", 2, "S307", "security"),
    ]
    assert "*.py" in report.reads


def test_scratch_paths_leave_the_text_too(two_commits):
    script = """printf '{"findings": [{"title": "See %s/app.py", "path": "%s/app.py"}]}' "$PWD" "$PWD" """
    [found] = run_command(shell_job(two_commits, script), "").report.findings
    assert (found.title, found.path) == ("See app.py", "app.py")


def test_usage_is_what_it_reports_and_otherwise_unknown(two_commits):
    script = """echo '{"findings": [], "usage": {"model": "m-1", "input_tokens": 12, "cost": 0.5}}'"""
    usage = run_command(shell_job(two_commits, script, family="acme"), "").usage
    assert usage.model_dump(exclude={"seconds"}) == {
        "model": "m-1",
        "family": "acme",
        "input_tokens": 12,
        "output_tokens": None,
        "cost": 0.5,
    }
    assert usage.seconds > 0


def test_a_scorer_is_read_as_a_scorer(two_commits):
    script = """echo '{"scores": [{"finding": "i1-F1", "confidence": 85}]}'"""
    assert run_command(shell_job(two_commits, script, role="scorer"), "").report.scores[0].confidence == 9
    assert run_command(shell_job(two_commits, CLEAN, role="scorer"), "").state == "malformed"
