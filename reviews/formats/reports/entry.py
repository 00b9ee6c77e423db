"""One object of a report, read field by field. Every fault names its place."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from reviews.errors import MalformedReport
from reviews.rules.record.report import MAX_LINE
from reviews.rules.text import clean, shorten, without_colour

T = TypeVar("T")

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|[\s_-]+")
_NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,30})?", re.ASCII)
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@lru_cache(maxsize=1024)
def spelling(word: str) -> str:
    """`shouldFix`, `Should-Fix` and `**SHOULD FIX**` are all `should_fix`."""
    return _WORD_BREAK.sub("_", word.strip(" \t\r\n*`'\".![]")).lower()


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return without_colour(clean(value)).replace("\r\n", "\n").strip()
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    return "" if value is None else clean(json.dumps(value, ensure_ascii=False))


def as_number(value: Any) -> float | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value := value.strip()):
        return float(value) if "." in value else int(value)
    # The comparison also turns away NaN.
    return value if type(value) in (int, float) and abs(value) < 1e15 else None


class Entry:
    """Keys match in any letter case. Given several spellings of a key, the first that has a value is read."""

    __slots__ = ("data", "fields", "place")

    def __init__(self, data: Any, place: str = "") -> None:
        if not isinstance(data, dict):
            raise MalformedReport(f"{place or 'The report'}: expected an object, found {_shown(data)}.")
        self.data, self.place = data, place
        self.fields: dict[str, Any] = {spelling(key[:80]): value for key, value in data.items()}
        if len(self.fields) < len(data):
            raise MalformedReport(f"{place or 'The report'}: a key appears twice, in two spellings.")

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def key(self, *keys: str) -> str:
        for key in keys:
            if self.fields.get(key) not in (None, ""):
                return key
        return keys[0]

    def get(self, *keys: str) -> Any:
        for key in keys:
            if (value := self.fields.get(key)) not in (None, ""):
                return value
        return None

    def text(self, *keys: str) -> str:
        value = self.get(*keys)
        return "" if value is None else as_text(value)

    def required_text(self, *keys: str) -> str:
        if not (text := self.text(*keys)):
            raise self.lacks(keys[0])
        return text

    def word(self, *keys: str) -> str:
        return spelling(self.text(*keys)[:80])

    def choice(self, words: Mapping[str, T], *keys: str) -> T | None:
        if not (word := self.word(*keys)):
            return None
        if word not in words:
            usual: dict[T, str] = {}
            for known, choice in words.items():
                usual.setdefault(choice, known)
            raise self.fault(f"one of {', '.join(usual.values())}", *keys)
        return words[word]

    def required_choice(self, words: Mapping[str, T], *keys: str) -> T:
        if (choice := self.choice(words, *keys)) is None:
            raise self.lacks(keys[0])
        return choice

    def flag(self, *keys: str) -> bool | None:
        return self.choice(_FLAGS, *keys)

    def whole_number(self, *keys: str) -> int | None:
        if (value := self.get(*keys)) is None:
            return None
        number = as_number(value)
        if number is None or number != int(number) or not -1 <= number <= MAX_LINE:
            raise self.fault(f"a whole number from 0 to {MAX_LINE:,}", *keys)
        # Tools write -1 for "none".
        return int(number) if number >= 0 else None

    def line(self, *keys: str) -> int | None:
        return self.whole_number(*keys) or None

    def child(self, *keys: str) -> "Entry":
        """An empty entry where there is none."""
        value = self.get(*keys)
        return Entry({} if value is None else value, self.at(*keys))

    def items(self, *keys: str) -> list[Any]:
        value = self.get(*keys)
        if value is not None and not isinstance(value, list):
            raise self.fault("a list", *keys)
        return value or []

    def children(self, *keys: str) -> Iterator["Entry"]:
        for number, item in enumerate(self.items(*keys)):
            yield Entry(item, f"{self.at(*keys)}[{number}]")

    def at(self, *keys: str) -> str:
        """The field's place, spelt as the report spells it."""
        key = self.key(*keys)
        if key in self.fields and key not in self.data:
            key = clean(next(written[:80] for written in self.data if spelling(written[:80]) == key))
        return f"{self.place}.{key}" if self.place else key

    def fault(self, expected: str, *keys: str) -> MalformedReport:
        return MalformedReport(f"{self.at(*keys)}: expected {expected}, found {_shown(self.get(*keys))}.")

    def lacks(self, key: str) -> MalformedReport:
        return MalformedReport(f"{self.place or 'The report'} has no '{key}'.")


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return "nothing" if value is None else repr(shorten(as_text(value), 40))
