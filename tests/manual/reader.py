"""Somebody who types a page's commands into a shell, one after another."""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.cli import COMMAND
from tests.manual.pages import examples
from tests.serving import Server

# Every command of the manual that no test types, and why.
NOT_RUN = {
    "make run": "It installs from the package index, and then runs `demo --serve`.",
    "make quick": "It is a part of this suite.",
    "make test": "It is this suite.",
    "make lint": "It installs from the package index. CI runs it.",
    "pip install .": "It installs from the package index. tests/test_wheel.py builds the wheel and runs it.",
}
DEFAULT_ADDRESS = "http://127.0.0.1:8000"


class Reader(ExitStack):
    """`ours` maps a page's placeholders and addresses to the test's own. Variables and functions are remembered."""

    def __init__(self, page, cli, folder):
        super().__init__()
        self.left = [example for example in examples(page) if example.command not in NOT_RUN]
        self.cli, self.home, self.ours, self.printed = cli, cli.home, {}, {}
        self._state, self._programs = folder / "shell-state", folder / "programs"
        self._state.touch()
        self._programs.mkdir()
        program = self._programs / "review-ledger"
        program.write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
        program.chmod(0o755)

    def follow(self, until=None):
        """Runs the page's next commands, stopping before the one that holds `until`."""
        while self.left and not (until and until in self.left[0].command):
            self._type(self.left.pop(0))
        assert self.left or not until, f"No command holds {until!r}."

    def output_of(self, words):
        """Of the last command that holds `words`."""
        return [output for command, output in self.printed.items() if words in command][-1]

    def export(self, **variables):
        with self._state.open("a") as state:
            state.writelines(f"export {name}={shlex.quote(str(value))}\n" for name, value in variables.items())

    def serve(self, *options):
        self.server = Server(self, *options)
        self.callback(self._stop, self.server)
        self.ours[DEFAULT_ADDRESS] = self.server.url

    def start(self, *args, **streams):
        return subprocess.Popen(**self._shell(f"exec review-ledger {shlex.join(map(str, args))}"), **streams)

    def run(self, script):
        return subprocess.run(**self._shell(script), input="", capture_output=True, text=True, timeout=300)

    def _type(self, example):
        command = self._localised(example.command)
        if command.startswith("review-ledger serve"):
            return self.serve(*shlex.split(command)[2:])
        keep_state = f"{{ export -p; declare -f; }} > {shlex.quote(str(self._state))}"
        done = self.run(f"{command}\nstatus=$?; {keep_state}; exit $status")
        told = f"$ {command}\n{done.stdout}{done.stderr}"
        assert (done.returncode, "Traceback" in done.stderr) == (example.status, False), told
        assert example.output in (None, done.stdout), told
        self.printed[example.command] = done.stdout
        return None

    def _localised(self, command):
        """An address that the test has not replaced is somebody else's, and is never called."""
        for address in re.findall(r"\w+://[^\s\"']+", command):
            assert address.startswith(tuple(self.ours)), f"Nothing stands in for {address}."
        for theirs, ours in self.ours.items():
            command = command.replace(theirs, str(ours))
        return command

    def _shell(self, script):
        path = f"{self._programs}:{Path(sys.executable).parent}:{self.cli.env['PATH']}"
        return {
            "args": ["bash", "-c", f". {shlex.quote(str(self._state))}; set -a -o pipefail\n{script}"],
            "cwd": self.cli.cwd,
            "env": self.cli.env | {"PATH": path, "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"},
        }

    @staticmethod
    def _stop(server):
        assert (server.stop(), "Traceback" in server.log) == (0, False), server.log
