"""Running a program with a deadline and an output cap, and leaving no process behind."""

import contextlib
import marshal
import os
import selectors
import signal
import socket
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, BinaryIO

from reviews.reviewers.commands.launcher import watchdogs
from reviews.rules.text import decode

_ERROR_BYTES = 64_000
_POLL_SECONDS = 0.25
_PATIENCE_SECONDS = 10


class Ending(Enum):
    EXITED = auto()
    NOT_STARTED = auto()
    TIMED_OUT = auto()
    STOPPED = auto()
    FLOODED = auto()


@dataclass(frozen=True)
class Finished:
    ending: Ending
    code: int = -1  # negative for a signal
    output: str = ""
    errors: str = ""  # the end of standard error, or why it did not start


@dataclass(frozen=True)
class Runner:
    """Where, with what and until when programs run."""

    folder: Path
    environment: dict[str, str]
    deadline: float  # on the clock of `time.monotonic`
    stop: threading.Event = field(default_factory=threading.Event)
    held_pipes: tuple[int, ...] = ()  # kept open until the last process has ended

    def run(self, command: list[str], cap: int, stdin: str = "", as_log: bool = False) -> Finished:
        """Output beyond `cap` bytes ends the program. A log mixes both streams, and keeps its last `cap` instead."""
        if ending := self._interruption():
            return Finished(ending)
        output, errors, told = bytearray(), bytearray(), bytearray()
        with contextlib.ExitStack() as stack:
            try:
                watchdog, lifeline, status, stdout, stderr = self._start(stack, command, stdin, as_log)
            except OSError as error:
                return Finished(Ending.NOT_STARTED, errors=error.strerror or str(error))
            streams = {stdout: (output, cap if as_log else 0), stderr: (errors, _ERROR_BYTES), status: (told, 0)}
            try:
                ending = self._collect(streams, status, output, cap)
            finally:
                said = _dismiss(lifeline, status, told)
            if "idle" in said:
                watchdogs.rest(watchdog)
        if "error" in said:
            return Finished(Ending.NOT_STARTED, errors=said["error"])
        return Finished(
            ending, int(said.get("exit", -signal.SIGKILL)), decode(bytes(output[:cap])), decode(bytes(errors))
        )

    def run_own(self, command: list[str]) -> Finished:
        """A tool of ours that ends by itself, prints little and starts nothing, and so needs no watchdog."""
        pipe = subprocess.PIPE
        where: dict[str, Any] = {"cwd": self.folder, "env": self.environment, "pass_fds": self.held_pipes}
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, **where) as process:
            try:
                while not (ending := self._interruption()):
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        output, errors = process.communicate(timeout=_POLL_SECONDS)
                        return Finished(Ending.EXITED, process.returncode, decode(output), decode(errors))
                return Finished(ending)
            finally:
                process.kill()

    def _start(
        self, stack: contextlib.ExitStack, command: list[str], stdin: str, as_log: bool
    ) -> tuple[socket.socket, int, int, int, int]:
        """Our ends of the watchdog's socket, the lifeline, the status pipe and both outputs. `stack` closes them."""
        with contextlib.ExitStack() as handed_over:

            def pipe(*, we_read: bool = True) -> tuple[int, int]:
                ours, theirs = os.pipe()[:: 1 if we_read else -1]
                stack.callback(os.close, ours)
                handed_over.callback(os.close, theirs)
                return ours, theirs

            def file(content: bytes) -> int:
                # Not a pipe, so that a program that never reads its input cannot block us.
                stored = handed_over.enter_context(_nameless_file())
                stored.write(content)
                stored.seek(0)
                return stored.fileno()

            order = file(marshal.dumps((list(command), str(self.folder), self.environment)))
            (lifeline, their_lifeline), (status, their_status) = pipe(we_read=False), pipe()
            (stdout, their_stdout), (stderr, their_stderr) = pipe(), pipe()
            streams = [file(stdin.encode(errors="replace")), their_stdout, their_stdout if as_log else their_stderr]
            theirs = [order, their_lifeline, their_status, *streams, *self.held_pipes]
            watchdog = stack.enter_context(watchdogs.launch(theirs))
        return watchdog, lifeline, status, stdout, stderr

    def _collect(self, streams: dict[int, tuple[bytearray, int]], status: int, output: bytearray, cap: int) -> Ending:
        """Fill each pipe's buffer. One with a size keeps only that many of its last bytes."""
        with selectors.PollSelector() as selector:
            for pipe in streams:
                selector.register(pipe, selectors.EVENT_READ)
            while True:
                running = status in selector.get_map()
                ready = selector.select(min(_POLL_SECONDS, self.deadline - time.monotonic()) if running else 0)
                if not running and not ready:
                    return Ending.EXITED
                for key, _ in ready:
                    buffer, size = streams[key.fd]
                    if not (data := os.read(key.fd, 1 << 16)):
                        selector.unregister(key.fd)
                    buffer += data
                    if size:
                        del buffer[:-size]
                if len(output) > cap:
                    return Ending.FLOODED
                if ending := self._interruption():
                    return ending

    def _interruption(self) -> Ending | None:
        if self.stop.is_set():
            return Ending.STOPPED
        return Ending.TIMED_OUT if time.monotonic() >= self.deadline else None


def _nameless_file() -> BinaryIO:
    with contextlib.suppress(AttributeError, OSError):
        return open(os.memfd_create("review-ledger"), "w+b")
    return tempfile.TemporaryFile()


def _dismiss(lifeline: int, status: int, told: bytearray) -> dict[str, str]:
    """End the program and wait until it is gone. Gives all that its watchdog said."""
    # A byte as well as the pipe's end, since a fork of this process may hold the pipe open.
    with contextlib.suppress(BrokenPipeError):
        os.write(lifeline, b"\n")
    with selectors.PollSelector() as selector:
        selector.register(status, selectors.EVENT_READ)
        while (answers := selector.select(_PATIENCE_SECONDS)) and (data := os.read(status, 1024)):
            told += data
    said = dict(line.split(" ", 1) for line in told.decode(errors="replace").splitlines())
    if "pid" in said and "exit" not in said:
        # The watchdog was killed, or hangs.
        for group in [said["pid"]] if answers else [said["pid"], said["watchdog"]]:
            with contextlib.suppress(OSError):
                os.killpg(int(group), signal.SIGKILL)
    return said
