"""A writer that finds SQLite locked sleeps ever longer, so a busy server would keep its own workers out.

Here writers queue on a file's lock, and the kernel wakes the next at once. SQLite's own lock still guards the data.
"""

import fcntl
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._turn: int | None = None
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
            # Closing alone would leave it locked while a child that is being started has the descriptor too.
            fcntl.flock(turn, fcntl.LOCK_UN)
            os.close(turn)


def _take_turn(path: str, seconds: float) -> int:
    turn = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            # `flock` has no timeout. If we give up, the lock goes as soon as the thread gets it and closes its copy.
            waiter = threading.Thread(target=_wait_for_lock, args=[os.dup(turn)], daemon=True)
            waiter.start()
            waiter.join(seconds)
            if waiter.is_alive():
                raise OperationalError("database is locked") from None
    except BaseException:
        os.close(turn)
        raise
    return turn


def _wait_for_lock(copy: int) -> None:
    with suppress(OSError):
        fcntl.flock(copy, fcntl.LOCK_EX)
    os.close(copy)
