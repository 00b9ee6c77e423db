"""Handing open database connections from thread to thread.

A request that waits gives up its connection, and a new thread serves meanwhile. Opening one for each would cost more
than most requests do.
"""

from contextlib import suppress

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper


class SpareConnections:
    def __init__(self) -> None:
        self.room = 0  # the server makes room; without it, a connection that is given up is closed
        self._spare: list[BaseDatabaseWrapper] = []

    def give_up(self) -> None:
        own = connections[DEFAULT_DB_ALIAS]
        if own.in_atomic_block or own.connection is None:
            return
        if len(self._spare) >= self.room:
            own.close()
            return
        if not own.allow_thread_sharing:
            own.inc_thread_sharing()
        del connections[DEFAULT_DB_ALIAS]
        self._spare.append(own)

    def take(self) -> None:
        """If this thread has none. As between requests, one that is old or broken is opened again on its next use."""
        if connections[DEFAULT_DB_ALIAS].connection is None:
            with suppress(IndexError):
                connections[DEFAULT_DB_ALIAS] = taken = self._spare.pop()
                taken.close_if_unusable_or_obsolete()


spare_connections = SpareConnections()
