"""Running a program with a deadline and an output cap, and leaving no process behind."""

import contextlib
import os
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from reviews.rules.text import decode

_WATCHDOG = (sys.executable, "-I", "-S", str(Path(__file__).with_name("watchdog.py")))
_ERROR_BYTES = 32_000  # kept of the start of standard error, and as many of its end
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
    errors: str = ""  # standard error, or why it did not start


class _Kept:
    """The first and the last bytes of a stream."""

    def __init__(self, first: int, last: int) -> None:
        self._first, self._last = first, last
        self._data, self.overflowed = bytearray(), False

    def add(self, data: bytes) -> None:
        self._data += data
        if (excess := len(self._data) - self._first - self._last) > 0:
            del self._data[self._first : self._first + excess]
            self.overflowed = True

    def text(self) -> str:
        data = bytes(self._data)
        if not (self.overflowed and self._first and self._last):
            return decode(data)
        # The words at the cut go too: half a character cannot be read, and half a key cannot be masked.
        start, end = data[: self._first].rsplit(maxsplit=1), data[self._first :].split(maxsplit=1)
        return decode(b"\n[...]\n".join([*start[:1], *end[-1:]]))


@dataclass(frozen=True)
class Runner:
    """Where, with what and until when programs run."""

    folder: Path
    environment: dict[str, str]
    deadline: float  # on the clock of `time.monotonic`
    stop: threading.Event = field(default_factory=threading.Event)
    held_pipes: tuple[int, ...] = ()  # kept open until the last process has ended
    confinement: tuple[str, ...] = ()  # bubblewrap and its options

    def run(self, command: list[str], cap: int, stdin: str = "", as_log: bool = False) -> Finished:
        """Output beyond `cap` bytes ends the program. A log mixes both streams, and keeps its last `cap` instead."""
        if ending := self._interruption():
            return Finished(ending)
        output, errors = _Kept(0, cap) if as_log else _Kept(cap, 0), _Kept(_ERROR_BYTES, _ERROR_BYTES)
        told = _Kept(1000, 0)
        line, theirs = socket.socketpair()
        with line:
            try:
                with theirs:
                    watchdog = self._start(command, theirs.fileno(), stdin, as_log)
            except (OSError, ValueError) as error:
                return Finished(Ending.NOT_STARTED, errors=str(getattr(error, "strerror", error)))
            with watchdog:
                pipes = ((watchdog.stdout, output), (watchdog.stderr, errors), (line, told))
                try:
                    streams = {pipe.fileno(): kept for pipe, kept in pipes if pipe}
                    ending = self._collect(streams, line.fileno(), None if as_log else output)
                finally:
                    said = _dismiss(watchdog, line, told)
        if "error" in said:
            return Finished(Ending.NOT_STARTED, errors=said["error"])
        finished = Finished(ending, int(said.get("exit", -signal.SIGKILL)), output.text(), errors.text())
        return _as_if_unconfined(finished) if self.confinement else finished

    def _start(self, command: list[str], line: int, stdin: str, as_log: bool) -> subprocess.Popen[bytes]:
        # A file and not a pipe, so that a program that never reads its input cannot block us.
        with tempfile.TemporaryFile() as given:
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            return subprocess.Popen(
                [*_WATCHDOG, str(line), *self.confinement, *command],
                cwd=self.folder,
                env=self.environment,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if as_log else subprocess.PIPE,
                pass_fds=(line, *self.held_pipes),
                start_new_session=True,
            )

    def _collect(self, streams: dict[int, _Kept], line: int, capped: _Kept | None) -> Ending:
        """Reads until the watchdog has ended and the pipes are empty."""
        with selectors.PollSelector() as selector:
            for pipe in streams:
                selector.register(pipe, selectors.EVENT_READ)
            while True:
                running = line in selector.get_map()
                ready = selector.select(min(_POLL_SECONDS, self.deadline - time.monotonic()) if running else 0)
                if not running and not ready:
                    return Ending.EXITED
                for key, _ in ready:
                    if not (data := os.read(key.fd, 1 << 16)):
                        selector.unregister(key.fd)
                    streams[key.fd].add(data)
                if capped and capped.overflowed:
                    return Ending.FLOODED
                if ending := self._interruption():
                    return ending

    def _interruption(self) -> Ending | None:
        if self.stop.is_set():
            return Ending.STOPPED
        return Ending.TIMED_OUT if time.monotonic() >= self.deadline else None


def _dismiss(watchdog: subprocess.Popen[bytes], line: socket.socket, told: _Kept) -> dict[str, str]:
    """Ends the program and waits until it is gone. Gives all that its watchdog said."""
    line.settimeout(_PATIENCE_SECONDS)
    with contextlib.suppress(OSError):
        line.shutdown(socket.SHUT_WR)
    with contextlib.suppress(OSError):
        while data := line.recv(1024):
            told.add(data)
    watchdog.kill()
    said = dict(words.split(" ", 1) for words in told.text().splitlines())
    if "pid" in said and "exit" not in said:
        # The watchdog was killed, or hung.
        with contextlib.suppress(OSError):
            os.killpg(int(said["pid"]), signal.SIGKILL)
    return said


def _as_if_unconfined(finished: Finished) -> Finished:
    """Bubblewrap exits 1 where it cannot start the program, and 128 + N where signal N ended it."""
    said = (finished.errors or finished.output).strip()
    if finished.code == 1 and said.startswith("bwrap: ") and "\n" not in said:
        return Finished(Ending.NOT_STARTED, errors=said.rpartition(": ")[2] if "execvp" in said else said)
    return replace(finished, code=128 - finished.code) if 128 < finished.code < 128 + 32 else finished
