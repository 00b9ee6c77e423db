"""Confidence on other scales, brought to 1 to 10."""

import math
from collections.abc import Iterable

from reviews.formats.reports.entry import Entry, as_number
from reviews.formats.reports.spellings import CONFIDENCES

_KEYS = ("confidence", "score", "confidence_score")


class Scale:
    """A report keeps to one scale, so its highest figure says how to read the ambiguous ones."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.highest = max((as_number(entry.get(*_KEYS)) or 0 for entry in entries), default=0)

    def read(self, entry: Entry) -> int | None:
        if (value := entry.get(*_KEYS)) is None:
            return None
        number = as_number(value)
        tenths: float | None
        if number is not None:
            tenths = self._out_of_ten(number)
        elif (word := entry.word(*_KEYS)) in CONFIDENCES:
            return CONFIDENCES[word]
        else:
            tenths = _fraction(entry.text(*_KEYS))
        if tenths is None or not 0 <= tenths <= 10:
            raise entry.fault("1 to 10, 0 to 100, high, medium or low", *_KEYS)
        return max(1, math.floor(round(tenths, 6) + 0.5))

    def _out_of_ten(self, number: float) -> float:
        # An 8 beside an 85 stays an 8: reading it as 1 would drop a finding on a guess.
        if number > 10 or (self.highest > 10 and number % 5 == 0):
            return number / 10
        is_probability = number < 1 or (isinstance(number, float) and self.highest <= 1)
        return number * 10 if is_probability else number


def _fraction(text: str) -> float | None:
    """`8/10` or `80%`."""
    part, _, whole = text.replace("%", "/100").partition("/")
    top, bottom = as_number(part), as_number(whole)
    return 10 * top / bottom if top is not None and bottom else None
