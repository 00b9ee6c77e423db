"""Running a program with a deadline and an output cap, and leaving no process behind."""

import contextlib
import os
import selectors
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from reviews.rules.text import decode

_WATCHDOG = (sys.executable, "-I", "-S", str(Path(__file__).with_name("watchdog.py")))
_ERROR_BYTES = 64_000
_POLL_SECONDS = 0.05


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
        with contextlib.ExitStack() as stack:
            try:
                watchdog, status = self._start(stack, command, stdin, as_log)
            except (OSError, ValueError) as error:
                return Finished(Ending.NOT_STARTED, errors=getattr(error, "strerror", None) or str(error))
            assert watchdog.stdout
            output, errors, told = bytearray(), bytearray(), bytearray()
            streams = {watchdog.stdout.fileno(): (output, cap if as_log else 0), status: (told, 0)}
            if watchdog.stderr:
                streams[watchdog.stderr.fileno()] = (errors, _ERROR_BYTES)
            ending = self._collect(streams, status, output, cap)
        said = dict(line.split(" ", 1) for line in told.decode(errors="replace").splitlines())
        if "error" in said:
            return Finished(Ending.NOT_STARTED, errors=said["error"])
        if ending is Ending.EXITED and "pid" in said and "exit" not in said:
            # The watchdog was killed before it could do this.
            with contextlib.suppress(OSError):
                os.killpg(int(said["pid"]), signal.SIGKILL)
        return Finished(
            ending, int(said.get("exit", -signal.SIGKILL)), decode(bytes(output[:cap])), decode(bytes(errors))
        )

    def _start(
        self, stack: contextlib.ExitStack, command: list[str], stdin: str, as_log: bool
    ) -> tuple[subprocess.Popen[bytes], int]:
        """Leaving `stack` ends the program, and waits until it is gone."""
        with contextlib.ExitStack() as handed_over:
            lifeline, our_lifeline = os.pipe()
            our_status, status = os.pipe()
            for pipe in (lifeline, status):
                handed_over.callback(os.close, pipe)
            for pipe in (our_lifeline, our_status):
                stack.callback(os.close, pipe)
            # A file, so that a program that never reads its input cannot block us.
            source = handed_over.enter_context(tempfile.TemporaryFile())
            source.write(stdin.encode(errors="replace"))
            source.seek(0)
            watchdog = subprocess.Popen(
                [*_WATCHDOG, str(lifeline), str(status), *command],
                cwd=self.folder,
                env=self.environment,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if as_log else subprocess.PIPE,
                pass_fds=(lifeline, status, *self.held_pipes),
                start_new_session=True,
            )
        stack.enter_context(watchdog)
        stack.callback(_dismiss, watchdog, our_lifeline)
        return watchdog, our_status

    def _collect(self, streams: dict[int, tuple[bytearray, int]], status: int, output: bytearray, cap: int) -> Ending:
        """Fill each pipe's buffer. One with a size keeps only that many of its last bytes."""
        with selectors.DefaultSelector() as selector:
            for pipe in streams:
                selector.register(pipe, selectors.EVENT_READ)
            while True:
                running = status in selector.get_map()
                ready = selector.select(_POLL_SECONDS if running else 0)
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


def _dismiss(watchdog: subprocess.Popen[bytes], lifeline: int) -> None:
    # A byte as well as the pipe's end, since a fork of this process may hold the pipe open.
    with contextlib.suppress(BrokenPipeError):
        os.write(lifeline, b"\n")
    try:
        watchdog.wait(10)
    except subprocess.TimeoutExpired:
        watchdog.kill()
