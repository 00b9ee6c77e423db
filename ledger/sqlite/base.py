"""A writer that finds SQLite locked sleeps ever longer, so a busy server would keep its own workers out.

Here writers queue on a file's lock, and the kernel wakes the next at once. SQLite's own lock still guards the data.
"""

import fcntl
import os
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
# A process has one place in the queue, however many of its threads wait.
_places: dict[str, threading.Lock] = {}
os.register_at_fork(after_in_child=_places.clear)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._turn: ExitStack | None = None
        self.execute_wrappers.append(self._in_turn)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self._turn is None and sql.startswith(_WRITES):
            # Where the file cannot be made or locked, SQLite's own waiting serves.
            with suppress(OSError):
                self._turn = _take_turn(f"{self.settings_dict['NAME']}-turn", self.settings_dict["OPTIONS"]["timeout"])
        try:
            return execute(sql, *rest)
        finally:
            self._pass_on()

    def _commit(self) -> None:
        try:
            super()._commit()  # type: ignore[misc]
        finally:
            self._pass_on()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._pass_on()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._pass_on(closed=True)

    def _pass_on(self, *, closed: bool = False) -> None:
        if self._turn is not None and (closed or not self.connection.in_transaction):
            turn, self._turn = self._turn, None
            turn.close()


def _take_turn(path: str, seconds: float) -> ExitStack:
    """Closing the result passes the turn on."""
    until, place = time.monotonic() + seconds, _places.setdefault(path, threading.Lock())
    with ExitStack() as turn:
        if not place.acquire(timeout=seconds):
            raise OperationalError("database is locked")
        turn.callback(place.release)
        file = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
        turn.callback(os.close, file)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            # `flock` has no timeout. If we give up, the lock goes as soon as the thread gets it and closes its copy.
            waiter = threading.Thread(target=_wait_for_lock, args=[os.dup(file)], daemon=True)
            waiter.start()
            waiter.join(until - time.monotonic())
            if waiter.is_alive():
                raise OperationalError("database is locked") from None
        # Closing alone would leave it locked while a child that is being started has the descriptor too.
        turn.callback(fcntl.flock, file, fcntl.LOCK_UN)
        return turn.pop_all()


def _wait_for_lock(copy: int) -> None:
    with suppress(OSError):
        fcntl.flock(copy, fcntl.LOCK_EX)
    os.close(copy)
