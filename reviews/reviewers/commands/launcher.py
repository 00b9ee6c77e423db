"""Asking for a watchdog.

One that has finished a command is used again. One small process forks new ones, since starting Python for each costs
ten times as much.
"""

import atexit
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

_SCRIPT = (sys.executable, "-I", "-S", str(Path(__file__).with_name("watchdog.py")))
_MOST_IDLE = 8


class _Watchdogs:
    """Each of them, and the process that forks them, has a session of its own and ends when its socket closes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._launcher: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._idle: list[socket.socket] = []
        atexit.register(self._close)

    def launch(self, descriptors: list[int]) -> socket.socket:
        """The socket of the watchdog that took them. `watchdog.py` says which it takes. The caller closes its own."""
        with self._lock:
            while self._idle:
                line = self._idle.pop()
                with suppress(OSError):
                    socket.send_fds(line, [b"w"], descriptors)
                    return line
                line.close()
            line, theirs = socket.socketpair()
            with theirs, ExitStack() as if_failed:
                if_failed.enter_context(line)
                try:
                    socket.send_fds(self._launcher_line(), [b"w"], [theirs.fileno(), *descriptors])
                except ConnectionError:
                    self._close()
                    socket.send_fds(self._launcher_line(), [b"w"], [theirs.fileno(), *descriptors])
                if_failed.pop_all()
            return line

    def rest(self, line: socket.socket) -> None:
        """For a watchdog that has seen its command's last process end."""
        with self._lock, suppress(OSError):
            if len(self._idle) < _MOST_IDLE:
                self._idle.append(line.dup())

    def _launcher_line(self) -> socket.socket:
        if self._launcher is None:
            ours, theirs = socket.socketpair()
            with theirs:
                quiet = subprocess.DEVNULL
                process = subprocess.Popen(
                    _SCRIPT, cwd="/", env={}, stdin=theirs.fileno(), stdout=quiet, stderr=quiet, start_new_session=True
                )
            self._launcher = process, ours
        return self._launcher[1]

    def _close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        if self._launcher:
            (process, line), self._launcher = self._launcher, None
            line.close()
            process.kill()
            process.wait()


watchdogs = _Watchdogs()
