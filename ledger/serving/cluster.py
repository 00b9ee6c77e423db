"""One django-q2 cluster, run by the supervisor as `python -m ledger.serving.cluster WORKERS LINE`.

LINE is a socket. The cluster says on it how it is, and ends at once when the supervisor is gone.

A process that dies may take the lock of the cluster's inner queue with it, which would hang the rest. So a cluster
is never mended: it retires, its busy workers finish, and the supervisor starts another beside it.
"""

import contextlib
import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
import uuid
from typing import Any, NoReturn

import django

from ledger.logs import start_logging
from ledger.serving.supervisor import FINISH_SECONDS, Word

if __name__ == "__main__":
    gc.set_threshold(50_000)
    multiprocessing.set_start_method("fork", force=True)
    django.setup()
    start_logging()

from django_q.cluster import Sentinel
from django_q.signals import post_execute_in_worker, post_spawn, pre_execute

from ledger.serving.intake import Intake
from ledger.serving.warming import warm_up
from reviews.workers import runner

_BEAT = 0.2
_STALLED_AFTER = 20.0


class Cluster(Sentinel):
    def __init__(self, workers: int, line: socket.socket) -> None:
        self.intake, self.line, self.stopping = Intake(workers), line, False
        self.begun = multiprocessing.Value("q", 0)
        self.working = False  # in a worker's own copy
        super().__init__(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4(), self.intake, start=False)
        self.pool_size = workers
        post_spawn.connect(self._in_new_worker)
        pre_execute.connect(self._before_task)
        post_execute_in_worker.connect(self._after_task)

    def guard(self) -> NoReturn:
        signal.signal(signal.SIGTERM, self._stop_soon)
        moved_at = started_at = time.monotonic()
        begun = 0
        while not self.stopping and self._all_alive():
            now, seen = time.monotonic(), self.begun.get_obj().value
            if seen != begun or seen >= self.intake.taken.value:
                begun, moved_at = seen, now
            if now - min(moved_at, self.intake.polled_at.value or started_at) > _STALLED_AFTER:
                break
            self._say(Word.READY if self.intake.reaches_queue.value else Word.WAITING)
            time.sleep(_BEAT)
        self._retire()

    def _all_alive(self) -> bool:
        for worker in list(self.pool):
            if worker.exitcode == 0:  # it made way for a fresh one, after its share of tasks
                self.pool.remove(worker)
                self.spawn_worker()
        return all(process.is_alive() for process in (*self.pool, self.pusher, self.monitor))

    def _retire(self) -> NoReturn:
        self.intake.closed.value = True
        stop_at = None
        while True:
            self._say(Word.RETIRING)
            time.sleep(_BEAT)
            busy = [worker for worker in self.pool if worker.is_alive() and worker.timer.get_obj().value > 0]
            if not busy:
                _end_group()
            if self.stopping:
                stop_at = stop_at or time.monotonic() + FINISH_SECONDS
                for worker in busy if time.monotonic() > stop_at else ():
                    worker.terminate()

    def _say(self, word: Word) -> None:
        try:
            self.line.send(word)
        except OSError:
            _end_group()

    def _stop_soon(self, *_: object) -> None:
        self.stopping = True

    def _in_new_worker(self, **_: Any) -> None:
        signal.signal(signal.SIGTERM, self._leave)
        threading.Thread(target=self._follow_supervisor, daemon=True).start()

    def _follow_supervisor(self) -> NoReturn:
        with contextlib.suppress(OSError):
            self.line.recv(1)
        _end_group()

    def _leave(self, *_: object) -> None:
        if not self.working:
            os._exit(1)
        if not self.stopping:
            self.stopping = True
            runner.leaving.set()

    def _before_task(self, **_: Any) -> None:
        self.working = True
        with self.begun.get_lock():
            self.begun.value += 1

    def _after_task(self, **_: Any) -> None:
        self.working = False
        if self.stopping:
            os._exit(1)
        self.intake.idle.release()


def _end_group() -> NoReturn:
    """Idle workers hold nothing, and django-q2's own way of stopping waits for ever on a lock that was lost."""
    os.killpg(0, signal.SIGKILL)
    os._exit(1)


if __name__ == "__main__":
    warm_up()
    # Collecting would write to every object, and so copy into each worker the memory that they share.
    gc.freeze()
    Cluster(int(sys.argv[1]), socket.socket(fileno=int(sys.argv[2]))).start()
