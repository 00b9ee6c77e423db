"""A report across rounds: tables of figures, each of which knows the rows behind it."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import GetPydanticSchema

RowKind = Literal["rounds", "merges", "findings", "assignments", "issues", "dismissals", "rights"]
Unit = Literal["text", "count", "number", "share", "seconds", "cost"]
# How a client reads them, which gets a report as JSON.
_AS_LIST = GetPydanticSchema(lambda _, handler: handler(list[int]))
_Z = 1.959964  # for 95%


@dataclass(frozen=True, slots=True)
class Figure:
    """A value of None is unknown. `ids` are those of the rows behind it; a finding's is that of an appearance."""

    value: int | float | str | None
    kind: RowKind | None = None
    ids: Annotated[Collection[int], _AS_LIST] = ()
    round_id: int | None = None  # it stands for this one round
    at_least: bool = False  # a part of it is unknown
    finding_id: int | None = None  # it stands for this one finding
    url: str = ""  # an address outside the ledger


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    unit: Unit = "count"


@dataclass(frozen=True)
class Chart:
    """`stacks` is a column for each row. `bar` and `interval` (share, low, high) are drawn in each row."""

    form: Literal["stacks", "bar", "interval"]
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """A row's first figure names it. Together with the next `naming - 1`, it tells the row from all others."""

    key: str
    title: str
    columns: list[Column]
    rows: list[list[Figure]]
    note: str = ""
    chart: Chart | None = None
    naming: int = 1
    lists: RowKind | None = None  # its rows are the ones behind the report's figures of this kind
    ids: Sequence[int] = ()  # of those rows, in order

    def figure_key(self, row: list[Figure], column: Column) -> str:
        return "/".join([self.key, column.key, *(str(figure.value) for figure in row[: self.naming])])


@dataclass(frozen=True)
class Headline:
    column: Column
    figure: Figure
    alarming: bool = False  # if it is not zero


@dataclass(frozen=True)
class Summary:
    """Not `Report`, which in the code is what a reviewer hands back."""

    headlines: list[Headline]
    tables: list[Table]
    notes: list[str] = field(default_factory=list)
    sheet: str = ""  # the table that CSV has by default, if not the first

    def figures(self) -> Iterator[tuple[str, str, Figure]]:
        """Each with its key and a caption."""
        for headline in self.headlines:
            yield headline.column.key, headline.column.label, headline.figure
        for table in self.tables:
            for row in table.rows:
                name = ", ".join(str(figure.value) for figure in row[: table.naming])
                for column, figure in zip(table.columns, row, strict=True):
                    yield table.figure_key(row, column), f"{name}: {column.label}", figure


def texts(*labels: str) -> list[Column]:
    return [Column(label.lower().replace(" ", "_"), label, "text") for label in labels]


def count(kind: RowKind, ids: Collection[int]) -> Figure:
    return Figure(len(ids), kind, ids)


def share(kind: RowKind, part: Collection[int], whole: Collection[int]) -> Figure:
    """It leads to the rows of the whole, among which the part can be seen."""
    return Figure(round(len(part) / len(whole), 4) if whole else None, kind, whole)


def wilson_interval(successes: int, trials: int) -> tuple[float, float] | tuple[None, None]:
    """The 95% score interval, which stays honest for small samples and at 0% and 100%."""
    if not trials:
        return None, None
    middle = successes + _Z**2 / 2
    reach = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    low, high = ((middle + sign * reach) / (trials + _Z**2) for sign in (-1, 1))
    return round(max(0.0, low), 4), round(min(1.0, high), 4)


def in_words(figure: Figure, unit: Unit) -> str:
    value = figure.value
    if value is None:
        return "" if unit == "text" else "unknown" if unit == "cost" and figure.ids else "–"
    if isinstance(value, str):
        return value
    forms = {"count": "{:,}", "number": "{:,.1f}", "share": "{:.0%}", "seconds": "{:,.1f} s", "text": "{}"}
    text = forms.get(unit, "{:,.2f}" if value >= 0.1 or not value else "{:.4f}").format(value)
    return f"≥ {text}" if figure.at_least else text
