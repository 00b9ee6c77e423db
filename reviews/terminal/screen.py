"""Printing text that others wrote, so that a terminal shows it and never acts on it."""

import textwrap
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from reviews.rules.text import inert

Piece = str | tuple[str, str]  # text, or text and its style


class Screen:
    """Collects lines and prints them at once, which is many times faster than printing each."""

    def __init__(self) -> None:
        self.console = Console(highlight=False, soft_wrap=True)
        self.width = min(self.console.width, 120) if self.console.is_terminal else 120
        self._lines: list[list[tuple[str, str]]] = []

    def __enter__(self) -> "Screen":
        return self

    def __exit__(self, *error: object) -> None:
        if self.console.is_terminal:
            self.console.print(Text("\n").join(Text.assemble(*line) for line in self._lines))
        else:
            print("\n".join("".join(text for text, _ in line).rstrip() for line in self._lines))

    def line(self, *pieces: Piece) -> None:
        self._lines.append(
            [(inert(piece), "") if isinstance(piece, str) else (inert(piece[0]), piece[1]) for piece in pieces]
        )

    def heading(self, text: str) -> None:
        self.line()
        self.line((text, "bold"))

    def paragraph(self, text: str, indent: int = 2, style: str = "", bullet: str = "") -> None:
        first, later = " " * indent + bullet, " " * (indent + len(bullet))
        for given in text.strip("\n").splitlines():
            for line in textwrap.wrap(
                given,
                self.width,
                initial_indent=first,
                subsequent_indent=later,
                break_long_words=False,
                break_on_hyphens=False,
            ):
                self.line((line, style))
            first = later

    def table(self, rows: Iterable[Sequence[Piece]], indent: int = 2) -> None:
        cells = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
        widths = [max(len(row[at][0]) for row in cells) for at in range(len(cells[0]) - 1)] if cells else []
        for row in cells:
            padded = [(text.ljust(width + 2), style) for (text, style), width in zip(row, widths, strict=False)]
            self.line(" " * indent, *padded, row[-1])
