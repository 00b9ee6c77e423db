"""Calendar quarters, written as 2025-Q1."""

import calendar
import re
from datetime import date

from reviews.errors import Refusal
from reviews.rules.text import shorten


def quarter_dates(quarter: str) -> dict[str, str]:
    """As the filters `since` and `until`."""
    if not (parts := re.fullmatch(r"(19[7-9][0-9]|2[0-9]{3})-?Q([1-4])", quarter.strip().upper())):
        raise Refusal("bad_filter", f"'{shorten(quarter, 40)}' is not a quarter. Write it as 2025-Q1.")
    year, last = int(parts[1]), int(parts[2]) * 3
    return {"since": f"{year}-{last - 2:02}-01", "until": f"{year}-{last:02}-{calendar.monthrange(year, last)[1]}"}


def recent_quarters(today: date, number: int) -> list[str]:
    """The present one first."""
    present = today.year * 4 + (today.month - 1) // 3
    return [f"{one // 4}-Q{one % 4 + 1}" for one in range(present, present - number, -1)]
