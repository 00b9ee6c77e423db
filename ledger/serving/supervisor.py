"""Keeping a cluster of workers and the chores running, for `serve` and `worker`."""

import contextlib
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from enum import Enum
from pathlib import Path

from django.db import InterfaceError, OperationalError, close_old_connections, connection

log = logging.getLogger(__name__)

FINISH_SECONDS = 3.0  # for running reviewers, once the workers are told to stop
_KILL_AFTER = FINISH_SECONDS + 10
_SILENT_FOR = 60.0
_LONGEST_PAUSE = 30.0


class Word(bytes, Enum):
    """What a cluster says, several times a second."""

    READY = b"r"
    WAITING = b"w"  # it cannot reach its queue
    RETIRING = b"x"


class _Cluster:
    """Seen from outside. It has a process group of its own, which Ctrl-C does not reach."""

    def __init__(self, workers: int) -> None:
        self.line, theirs = socket.socketpair()
        self.line.setblocking(False)
        # With -P, a folder named `ledger` in the current one cannot pose as ours. A checkout then needs its path.
        start = f"import runpy, sys; sys.path.append({str(Path(__file__).parents[2])!r}); "
        start += "runpy.run_module('ledger.serving.cluster', run_name='__main__')"
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", start, str(workers), str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.word, self.heard_at = Word.WAITING, time.monotonic()

    def is_alive(self) -> bool:
        with contextlib.suppress(OSError):
            if said := self.line.recv(1 << 16):
                self.word, self.heard_at = Word(said[-1:]), time.monotonic()
        return self.process.poll() is None and time.monotonic() - self.heard_at < _SILENT_FOR

    def kill(self) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.line.close()


class Supervisor:
    def __init__(self, workers: int, chores: Iterable[tuple[Callable[[], object], float]]) -> None:
        self._workers, self._chores = workers, chores
        self._clusters: list[_Cluster] = []
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="supervisor", daemon=True)

    def __enter__(self) -> "Supervisor":
        self._watcher.start()
        for chore, seconds in self._chores:
            threading.Thread(target=repeat, args=(chore, seconds, self._stop), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._watcher.join()
        # To the parent alone, which lets its busy workers finish or hand their rounds back.
        for cluster in self._clusters:
            cluster.process.terminate()
        until = time.monotonic() + _KILL_AFTER
        for cluster in self._clusters:
            with contextlib.suppress(subprocess.TimeoutExpired):
                cluster.process.wait(max(0, until - time.monotonic()))
            cluster.kill()

    def is_ready(self) -> bool:
        return not self._stop.is_set() and any(cluster.word is Word.READY for cluster in self._clusters)

    def _watch(self) -> None:
        pause, next_start, started = 0.0, 0.0, False
        while not self._stop.is_set():
            for cluster in [cluster for cluster in self._clusters if not cluster.is_alive()]:
                self._clusters.remove(cluster)
                cluster.kill()
            if self.is_ready():
                pause = next_start = 0.0
            if all(cluster.word is Word.RETIRING for cluster in self._clusters) and time.monotonic() > next_start:
                if started:
                    log.warning("A worker process died or stalled. Starting a new cluster.")
                # One that cannot start is tried ever less often.
                started, pause = True, min(2 * pause + 1, _LONGEST_PAUSE)
                next_start = time.monotonic() + pause
                try:
                    self._clusters.append(_Cluster(self._workers))
                except OSError as error:
                    log.error("The workers cannot be started: %s", error)
            self._stop.wait(0.05)


def repeat(chore: Callable[[], object], seconds: float, stop: threading.Event) -> None:
    """A fault is logged when it first shows, and the chore is tried again at its usual pace."""
    name, fault = getattr(chore, "__name__", str(chore)), ""
    while not stop.is_set():
        try:
            close_old_connections()
            chore()
            fault = ""
        except Exception as error:
            if fault != repr(error):
                expected = isinstance(error, OperationalError | InterfaceError)
                log.error("A chore failed: %s", str(error).strip(), extra={"chore": name}, exc_info=not expected)
            fault = repr(error)
        stop.wait(seconds)
    connection.close()
