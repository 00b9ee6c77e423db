"""Running `review-ledger` as a user does."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.repos import IDENTITY

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "ledger"]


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
            self("show")
            shutil.copy(home / "ledger.sqlite3", empty)
        shutil.copy(empty, home / "ledger.sqlite3")

    def __call__(self, *args, status=0, cwd=None, stdin=""):
        """Asserts the exit status, and that no traceback was printed."""
        done = subprocess.run(
            [*COMMAND, *map(str, args)],
            cwd=cwd or self.cwd,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def start(self, *args, cwd=None, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([*COMMAND, *map(str, args)], cwd=cwd or self.cwd, env=self.env, **streams)
