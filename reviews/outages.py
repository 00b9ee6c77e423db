"""Waiting out a restart of the database, so that a reviewer's finished work is not thrown away."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection

Result = TypeVar("Result")
log = logging.getLogger(__name__)
_PATIENCE = 120.0
_PAUSE = 0.5


def patiently(step: Callable[[], Result]) -> Result:
    """`step` must be safe to repeat: its commit may have gone through just before the connection was lost."""
    until, told = time.monotonic() + _PATIENCE, False
    while True:
        try:
            return step()
        except (OperationalError, InterfaceError) as error:
            if connection.vendor == "sqlite" or connection.in_atomic_block or time.monotonic() > until:
                raise
            if not told:
                log.warning("Waiting for the database: %s", str(error).strip().split("\n")[0])
            told = True
            connection.close()
            time.sleep(_PAUSE)
