"""Cutting a span of days into as many periods as a chart can show."""

from datetime import date, timedelta
from typing import Literal

Period = Literal["day", "week", "month", "year"]
_LONGEST_SPANS: dict[Period, int] = {"day": 21, "week": 200, "month": 1_200}


def period_for(first: date, last: date) -> Period:
    return next((period for period, days in _LONGEST_SPANS.items() if (last - first).days < days), "year")


def period_name(day: date, period: Period) -> str:
    """A week goes by the date of its Monday."""
    if period == "week":
        day -= timedelta(days=day.weekday())
    return day.isoformat()[: {"year": 4, "month": 7}.get(period, 10)]


def period_names(first: date, last: date, period: Period) -> list[str]:
    days = (first + timedelta(days=offset) for offset in range((last - first).days + 1))
    return list(dict.fromkeys(period_name(day, period) for day in days))
