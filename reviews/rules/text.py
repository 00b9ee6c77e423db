"""Text as it arrives from files, programs and requests."""

import hashlib
import json
import re
from typing import Any

# Any bytes are valid Latin-1, so there is always a reading.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_SURROGATE = re.compile("[\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}[mK]")


def decode(data: bytes) -> str:
    """Read a file as people save it. Where a format fixes the encoding, use that in place of this."""
    from charset_normalizer import from_bytes  # a command that reads no file starts faster without it

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    # The library ranks by how much a reading looks like prose, which puts some valid UTF-8 source second.
    return clean(str(min(readings, key=lambda reading: reading.encoding != "utf_8" or "\0" in str(reading)[:4])))


def clean(text: str) -> str:
    """Replace NUL and lone surrogates, which databases reject."""
    return (text if text.isascii() else _SURROGATE.sub("\ufffd", text)).replace("\0", "\ufffd")


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def inert(text: str) -> str:
    """Spell out what a terminal would act on: escapes, line breaks and changes of writing direction."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c in "\t\n\xa0" else ascii(c)[1:-1] for c in text)


def split_lines(text: str) -> list[str]:
    """Lines as git numbers them. `str.splitlines` also breaks at form feeds and lone carriage returns."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return [line.removesuffix("\r") for line in lines]


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: list[str], limit: int = 5) -> str:
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def canonical(data: Any) -> str:
    """The one JSON spelling of a value, for hashing."""
    return json.dumps(data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
