"""When the database is away, locked or full. The first two are waited out, so that finished work is not thrown away."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection

Result = TypeVar("Result")
log = logging.getLogger(__name__)
_PATIENCE = 3_600.0
_PAUSE = 0.5


def patiently(step: Callable[[], Result], give_up: threading.Event | None = None) -> Result:
    """`step` must be safe to repeat: its commit may have gone through just before the connection was lost."""
    until, told, give_up = time.monotonic() + _PATIENCE, False, give_up or threading.Event()
    while True:
        try:
            return step()
        except (OperationalError, InterfaceError) as error:
            may_pass = connection.vendor != "sqlite" or "is locked" in str(error)
            if not may_pass or connection.in_atomic_block or time.monotonic() > until:
                raise
            if not told:
                log.warning("Waiting for the database: %s", str(error).strip().split("\n")[0])
            told = True
            connection.close()
            if give_up.wait(_PAUSE):
                raise


def explain_outage(error: Exception) -> str:
    """For an operator: the driver's words may name hosts and files."""
    said = " ".join(str(error).split())
    if _is_disk_full(error):
        return f"The database cannot be written ({said}). Its disk may be full. Nothing is damaged: free some space."
    return f"The database cannot be used: {said}"


def report_outage(error: Exception) -> str:
    """Logs the cause, and gives what a caller of the server may be told."""
    log.error("%s", explain_outage(error))
    if _is_disk_full(error):
        return "The database cannot be written: its disk may be full. Tell whoever runs the server."
    return "The database cannot be used just now. Try again."


def _is_disk_full(error: BaseException) -> bool:
    # SQLite reports a quota, and a disk too full for its shared-memory file, as an I/O error.
    cause = error.__cause__
    by_sqlite = getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
    return by_sqlite or getattr(cause, "sqlstate", "") == "53100"
