"""Exports, as the commands read and write them."""

import sys
from collections.abc import Iterable
from pathlib import Path

from reviews.errors import Refusal
from reviews.formats.proof import Export
from reviews.rules.text import decode


def read_export(name: str) -> Export:
    text = read_named(name)
    try:
        return Export(text)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{name}: {refusal}") from None


def read_named(name: str) -> str:
    """A file, or standard input for `-`."""
    try:
        return decode(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise Refusal("unreadable_file", f"{name} cannot be read: {error.strerror}.") from None


def write_out(chunks: Iterable[str]) -> None:
    """As UTF-8 with the line ends given, whatever the locale."""
    sys.stdout.flush()
    for chunk in chunks:
        sys.stdout.buffer.write(chunk.encode())
