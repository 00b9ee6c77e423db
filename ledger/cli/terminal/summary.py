"""A report across rounds as the commands print it."""

from ledger.cli.terminal.screen import Piece, Screen, mask
from reviews.analytics.figures import Summary, Table, in_words
from reviews.rules.text import shorten


def print_summary(title: str, scope: str, summary: Summary) -> None:
    with Screen() as screen:
        screen.line((title, "bold"))
        screen.line((scope, "dim"))
        if summary.headlines:
            screen.line()
        screen.table(
            [
                one.column.label,
                (in_words(one.figure, one.column.unit), "bold red" if one.alarming and one.figure.value else "bold"),
            ]
            for one in summary.headlines
        )
        for table in summary.tables:
            _table(screen, table)
        screen.line()
        for note in summary.notes:
            screen.paragraph(note, 0, "dim")


def _table(screen: Screen, table: Table) -> None:
    screen.heading(table.title)
    if not table.rows:
        screen.line(("  None.", "dim"))
        return
    lines = [[column.label for column in table.columns]]
    lines += [
        [_cell(in_words(f, c.unit), c.key) for c, f in zip(table.columns, row, strict=True)] for row in table.rows
    ]
    widths = [0 if c.unit == "text" else max(len(line[at]) for line in lines) for at, c in enumerate(table.columns)]
    rows: list[list[Piece]] = [
        [(cell.rjust(width), "" if number else "dim") for cell, width in zip(line, widths, strict=True)]
        for number, line in enumerate(lines)
    ]
    screen.table(rows)
    screen.paragraph(table.note, style="dim")


def _cell(text: str, column: str) -> str:
    """Masked first, since a secret that is cut short is no longer recognised."""
    return shorten(mask(text), 80) if len(text) > 80 and column not in ("reason", "tracker") else text
