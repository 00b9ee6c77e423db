"""Text as it arrives from files, programs and requests."""

import codecs
import hashlib
import json
import re
from typing import Any

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}[mK]")


def decode(data: bytes) -> str:
    """Read a file as people save it: UTF-8, UTF-16 or Windows-1252, with or without a byte order mark."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return clean(data.decode(encoding, "replace"))
    start = data[:64]
    for zeros, encoding in ((start[1::2], "utf-16-le"), (start[0::2], "utf-16-be")):
        if len(start) >= 4 and zeros.count(0) > 0.8 * len(zeros):
            return clean(data.decode(encoding, "replace"))
    try:
        return clean(data.decode())
    except UnicodeDecodeError:
        lenient = data.decode(errors="replace")
        has_utf8 = any(char > "\x7f" and char != "\ufffd" for char in set(lenient))
        return clean(lenient if has_utf8 else data.decode("cp1252", "replace"))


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
