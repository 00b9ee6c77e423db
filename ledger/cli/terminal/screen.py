"""Printing text that others wrote, so that a terminal shows it, never acts on it, and gives no secret away."""

import json
import sys
import textwrap
from collections.abc import Iterable, Sequence

from reviews.config import Config, load_config
from reviews.errors import Refusal
from reviews.keys import distinctive_keys
from reviews.rules.text import inert
from reviews.secrets import masking

Piece = str | tuple[str, str]  # text, or text and its style


def mask(text: str) -> str:
    """Also hides the ledger's own keys."""
    try:
        config = load_config()
    except Refusal:
        config = Config(public_url="")
    return masking.mask(text, distinctive_keys(config))


def harmless(text: str) -> str:
    return "\n".join(map(inert, mask(text).split("\n")))


def say(*lines: str) -> None:
    print("\n".join(inert(mask(line)) for line in lines), flush=True)


def note(text: str) -> None:
    """A remark that is no part of the result."""
    print(harmless(text), file=sys.stderr, flush=True)


def write_out(chunks: Iterable[str], *, sealed: bool = False) -> None:
    """For programs: as UTF-8 with the line ends given. A record was masked before it was `sealed`, and stays whole."""
    sys.stdout.flush()
    for chunk in chunks:
        sys.stdout.buffer.write((chunk if sealed else mask(chunk)).encode())
    sys.stdout.buffer.flush()


def print_json(value: object, *, sealed: bool = False) -> None:
    write_out([json.dumps(value, indent=2), "\n"], sealed=sealed)


def print_table(rows: Iterable[Sequence[Piece]], if_empty: str = "") -> None:
    with Screen() as screen:
        screen.table(list(rows) or [[if_empty]], indent=0)


class Screen:
    """Collects lines and prints them at once, which is many times faster than printing each."""

    def __init__(self) -> None:
        from rich.console import Console  # commands that print for programs start faster without it

        self.console = Console(highlight=False, soft_wrap=True)
        self.width = min(self.console.width, 120) if self.console.is_terminal else 120
        self._lines: list[list[tuple[str, str]]] = []

    def __enter__(self) -> "Screen":
        return self

    def __exit__(self, *error: object) -> None:
        from rich.text import Text

        # No piece holds a line break, and masking keeps line breaks, so one call masks all the pieces.
        masked = iter(mask("\n".join(text for line in self._lines for text, _ in line)).split("\n"))
        lines = [[(next(masked), style) for _, style in line] for line in self._lines]
        if self.console.is_terminal:
            self.console.print(Text("\n").join(Text.assemble(*line) for line in lines))
        else:
            print("\n".join("".join(text for text, _ in line).rstrip() for line in lines))

    def line(self, *pieces: Piece) -> None:
        self._lines.append(
            [(inert(piece), "") if isinstance(piece, str) else (inert(piece[0]), piece[1]) for piece in pieces]
        )

    def heading(self, text: str) -> None:
        self.line()
        self.line((text, "bold"))

    def paragraph(self, text: str, indent: int = 2, style: str = "", bullet: str = "") -> None:
        first, later = " " * indent + bullet, " " * (indent + len(bullet))
        wrapper = textwrap.TextWrapper(self.width, first, later, break_long_words=False, break_on_hyphens=False)
        # Masked before it is wrapped, which could part a password from its name.
        text = mask(text) if len(first + text) > self.width or "\n" in text else text
        for given in text.strip("\n").splitlines():
            for line in wrapper.wrap(given):
                self.line((line, style))
            wrapper.initial_indent = later

    def table(self, rows: Iterable[Sequence[Piece]], indent: int = 2) -> None:
        cells = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
        widths = [max(len(row[at][0]) for row in cells) for at in range(len(cells[0]) - 1)] if cells else []
        for row in cells:
            padded = [(text.ljust(width + 2), style) for (text, style), width in zip(row, widths, strict=False)]
            self.line(" " * indent, *padded, row[-1])
