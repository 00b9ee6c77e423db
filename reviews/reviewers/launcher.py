"""Asking for a watchdog. One small process forks them all, since starting Python for each costs ten times as much."""

import atexit
import socket
import subprocess
import sys
import threading
from pathlib import Path

_SCRIPT = (sys.executable, "-I", "-S", str(Path(__file__).with_name("watchdog.py")))


class _Launcher:
    """It starts on first use, has a session of its own, and ends when our end of its socket closes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        atexit.register(self._close)

    def launch(self, descriptors: list[int]) -> None:
        """`watchdog.py` says which descriptors it takes. The caller may close its own copies at once."""
        with self._lock:
            try:
                socket.send_fds(self._line(), [b"w"], descriptors)
            except ConnectionError:
                self._close()
                socket.send_fds(self._line(), [b"w"], descriptors)

    def _line(self) -> socket.socket:
        if self._running is None:
            ours, theirs = socket.socketpair()
            with theirs:
                quiet = subprocess.DEVNULL
                process = subprocess.Popen(
                    _SCRIPT, cwd="/", env={}, stdin=theirs.fileno(), stdout=quiet, stderr=quiet, start_new_session=True
                )
            self._running = process, ours
        return self._running[1]

    def _close(self) -> None:
        if self._running:
            (process, line), self._running = self._running, None
            line.close()
            process.kill()
            process.wait()


launch = _Launcher().launch
