"""Holding a request until something has happened, without costing the server a thread or a connection each."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Annotated, Generic, TypeVar

from django.db import InterfaceError, OperationalError, connection
from pydantic import Field
from rest_framework.request import Request

from reviews.config import load_config
from reviews.errors import Throttled
from reviews.outages import Result, patiently

# The server puts a context manager here, which has another thread serve requests for as long as it is entered.
LEND_THREAD = "review_ledger.lend_thread"
LONGEST_WAIT = 3_600
Wait = Annotated[float, Field(ge=0, le=LONGEST_WAIT)]
Key = TypeVar("Key", bound=Hashable)

_CHECK_CALLER = 1.0
_changed = threading.Condition()
_held: set[object] = set()
# Many requests wake at once, and each needs a connection for its answer.
_answering = threading.Semaphore(4)


class Watch(Generic[Key]):
    """One of the waiting requests asks the database for all of them. `happened` picks the keys that are done."""

    def __init__(self, happened: Callable[[list[Key]], Iterable[Key]], *, every: float = 0.05) -> None:
        self._happened, self._every = happened, every
        self._waiting: dict[object, Key] = {}
        self._polling = False

    @contextmanager
    def waited_for(self, request: Request, key: Key, seconds: float) -> Iterator[None]:
        """Enters when it has happened, or the time is up. The answer is to be read inside."""
        if seconds <= 0 or key in set(self._happened([key])):
            yield
            return
        gone = request.META.get("waitress.client_disconnected", lambda: False)
        deadline = time.monotonic() + seconds
        with _a_place(), request.META.get(LEND_THREAD, nullcontext)():
            _give_up_connection()
            self._wait(key, lambda: 0 if gone() else deadline - time.monotonic())
            with _answering:
                try:
                    yield
                finally:
                    _give_up_connection()

    def _wait(self, key: Key, seconds_left: Callable[[], float]) -> None:
        me, polls = object(), False
        try:
            with _changed:
                self._waiting[me] = key
                while self._polling and me in self._waiting and seconds_left() > 0:
                    _changed.wait(min(_CHECK_CALLER, seconds_left()))
                if not self._polling:
                    polls = self._polling = True
            while polls and me in self._waiting and seconds_left() > 0:
                time.sleep(self._every)
                self._poll()
        finally:
            with _changed:
                self._waiting.pop(me, None)
                if polls:
                    self._polling = False
                    _changed.notify_all()
            if polls:
                _give_up_connection()

    def _poll(self) -> None:
        with _changed:
            asked = dict(self._waiting)
        if done := set(self._happened(list(set(asked.values())))):
            with _changed:
                for waiter, key in asked.items():
                    if key in done:
                        self._waiting.pop(waiter, None)
                _changed.notify_all()


def through_outage(request: Request, step: Callable[[], Result]) -> Result:
    """For a request that could not simply be sent again, since it would then be late."""
    try:
        return step()
    except (OperationalError, InterfaceError):
        with _a_place(), request.META.get(LEND_THREAD, nullcontext)():
            return patiently(step)


def _give_up_connection() -> None:
    """A thousand waiting requests must not hold a thousand of the database's connections."""
    if not connection.in_atomic_block:
        connection.close()


@contextmanager
def _a_place() -> Iterator[None]:
    me, limit = object(), load_config().limits.waiting_requests
    with _changed:
        if len(_held) >= limit:
            raise Throttled("requests are waiting", "waiting_requests", limit, 1)
        _held.add(me)
    try:
        yield
    finally:
        _held.discard(me)
