"""A clock that can be set back, so that the sample has a past. The actions themselves take no date."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from unittest.mock import patch


@dataclass
class Clock:
    moment: datetime

    def now(self, tz: tzinfo) -> datetime:
        return self.moment.astimezone(tz)

    def __instancecheck__(self, value: object) -> bool:
        """It stands in for the class `datetime`, which Django also tests values against."""
        return isinstance(value, datetime)

    def wait(self, **span: float) -> None:
        self.moment += timedelta(**span)


@contextmanager
def clock_at(moment: datetime) -> Iterator[Clock]:
    """For the whole process, so only for a ledger that nothing else is using."""
    clock = Clock(moment)
    with patch("django.utils.timezone.datetime", clock):
        yield clock
