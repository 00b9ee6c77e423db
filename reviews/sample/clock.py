"""A clock that can be set back, so that the sample has a past. The actions themselves take no date."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from types import SimpleNamespace
from unittest.mock import patch


@dataclass
class Clock:
    moment: datetime

    def wait(self, **span: float) -> None:
        self.moment += timedelta(**span)


@contextmanager
def clock_at(moment: datetime) -> Iterator[Clock]:
    """For the whole process, so only for a ledger that nothing else is using."""
    clock = Clock(moment)
    with patch("django.utils.timezone.datetime", SimpleNamespace(now=lambda tz: clock.moment.astimezone(tz))):
        yield clock
