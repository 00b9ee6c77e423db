"""Running `review-ledger` as a user does."""

import atexit
import json
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, nullcontext
from functools import cache
from pathlib import Path
from unittest import mock

from reviews.caller import AGENT_VARIABLES
from tests.repos import IDENTITY

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "ledger"]
# Whoever runs the tests, and wherever, a command is a script's unless its test says otherwise.
for _variable in (*AGENT_VARIABLES, "REVIEW_LEDGER_AGENT", "CI"):
    os.environ.pop(_variable, None)
# Python and the settings read these when they start, which a forked command has behind it.
_READ_AT_START = ("PYTHON", "DATABASE_URL", "REVIEW_LEDGER_REDIS", "REVIEW_LEDGER_PUBLIC", "LC_", "LANG", "TZ")
_forking = threading.Lock()


class Cli:
    def __init__(self, home, cache):
        self.home, self.cwd = home, home
        self.scratch = home / "scratch"
        self.scratch.mkdir(exist_ok=True)
        own = {"REVIEW_LEDGER_HOME": str(home), "PYTHONPATH": str(ROOT), "TMPDIR": str(self.scratch)}
        self.env = os.environ | IDENTITY | own
        # Migrating takes seconds, so each test starts from a copy of one empty ledger.
        empty = cache / "empty.sqlite3"
        if not empty.exists():
            self("repo", "add", "--name", "not a name", status=2)
            shutil.copy(home / "ledger.sqlite3", empty)
        shutil.copy(empty, home / "ledger.sqlite3")

    def __call__(self, *args, status=0, cwd=None, stdin="", person=False, fresh=False):
        """Asserts the exit status, and that no traceback was printed.

        A `person` types `stdin` at a terminal. With `fresh`, a new interpreter runs it where a fork would do.
        """
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            streams = [folder / name for name in ("in", "out", "err")]
            streams[0].write_text(stdin)
            if person:
                keyboard, terminal = pty.openpty()
                stack.callback(os.closerange, terminal, terminal + 1)
                stack.enter_context(open(keyboard, "wb", buffering=0)).write(stdin.encode() + b"\x04")
                streams[0] = os.ttyname(terminal)
            args, cwd = [*map(str, args)], cwd or self.cwd
            if not fresh and self._can_fork(args) and _forking.acquire(blocking=False):
                stack.callback(_forking.release)
                code = _fork(args, cwd, self.env, streams)
            else:
                files = [stack.enter_context(open(one, mode)) for one, mode in zip(streams, "rww", strict=True)]
                named = dict(zip(("stdin", "stdout", "stderr"), files, strict=True))
                code = subprocess.run([*COMMAND, *args], cwd=cwd, env=self.env, timeout=300, **named).returncode
            done = subprocess.CompletedProcess(args, code, streams[1].read_text(), streams[2].read_text())
        assert "Traceback" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def start(self, *args, cwd=None, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*COMMAND, *map(str, args)], cwd=cwd or self.cwd, env=self.env, **streams | options)

    def _can_fork(self, args):
        has_ledger = Path(self.env["REVIEW_LEDGER_HOME"], "ledger.sqlite3").exists()
        return has_ledger and args[:1] != ["demo"] and _read_at_start(self.env) == _read_at_start(_warm_process()[1])


def run_in_process(*args):
    """On the test's own database, for a test that made its rows with `desk`. Gives the exit code."""
    from ledger import cli

    with mock.patch("ledger.database.open_ledger", lambda if_missing: nullcontext(True)):
        return cli.run([*map(str, args)])


def _read_at_start(env):
    return {name: value for name, value in env.items() if value and name.startswith(_READ_AT_START)}


@cache
def _warm_process():
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-m", "tests.forking"], cwd=ROOT, env=env, text=True, **pipes)
    atexit.register(process.communicate)
    return process, env


def _fork(args, cwd, env, streams):
    process = _warm_process()[0]
    print(json.dumps([args, cwd, env, streams], default=str), file=process.stdin, flush=True)
    return int(process.stdout.readline())
