"""Where a chart's marks go. Widths are shares of the whole, so text keeps its size on any screen."""

import math
from dataclasses import dataclass

from reviews.analytics.figures import Figure, Table

_TOP, _HEIGHT = 10, 170
_MOST_LABELS = 6


@dataclass(frozen=True)
class Mark:
    x: str
    width: str
    y: float = 0
    height: float = 0
    series: str = ""
    text: str = ""
    href: str = ""


@dataclass(frozen=True)
class Stacks:
    marks: list[Mark]
    levels: list[tuple[float, int]]  # the height and the value of each grid line
    labels: list[Mark]
    legend: list[tuple[str, str]]


def stacks(table: Table, hrefs: list[list[str]]) -> Stacks:
    series = _charted(table)
    step = _round_step(max(sum(_number(row[at]) for at in series) for row in table.rows) / 4)
    scale, slot = _HEIGHT / (4 * step), 1 / len(table.rows)
    width = min(0.7 * slot, 0.08)
    marks = []
    for position, row in enumerate(table.rows):
        floor = float(_TOP + _HEIGHT)
        for at in (at for at in series if row[at].value):
            column, height = table.columns[at], _number(row[at]) * scale
            floor -= height
            text = f"{row[0].value}: {row[at].value} {column.label.lower()}"
            x = _share((position + 0.5) * slot - width / 2)
            marks.append(
                Mark(x, _share(width), round(floor, 1), round(height, 1), column.key, text, hrefs[position][at])
            )
    every = math.ceil(len(table.rows) / _MOST_LABELS)
    named = list(enumerate(table.rows))[every // 2 :: every]
    return Stacks(
        marks,
        [(_TOP + _HEIGHT - level * _HEIGHT / 4, level * step) for level in range(5)],
        [Mark(_share((position + 0.5) * slot), "", text=str(row[0].value)) for position, row in named],
        [(table.columns[at].key, table.columns[at].label) for at in series],
    )


def in_rows(table: Table) -> list[tuple[Mark, str] | None]:
    """For each row a span from the left, or an interval with the place of its estimate."""
    charted = _charted(table)
    if table.chart and table.chart.form == "interval":
        spans = (
            [_number(row[at]) for at in charted] if row[charted[0]].value is not None else None for row in table.rows
        )
        return [(Mark(_share(span[1]), _share(span[2] - span[1])), _share(span[0])) if span else None for span in spans]
    most = max((_number(row[charted[0]]) for row in table.rows), default=0) or 1
    return [(Mark("0", _share(_number(row[charted[0]]) / most)), "") for row in table.rows]


def _charted(table: Table) -> list[int]:
    keys = [column.key for column in table.columns]
    return [keys.index(key) for key in table.chart.columns] if table.chart else []


def _number(figure: Figure) -> float:
    return float(figure.value or 0)


def _share(fraction: float) -> str:
    return f"{fraction:.2%}"


def _round_step(least: float) -> int:
    magnitude = 10 ** max(0, math.floor(math.log10(least or 1)))
    return next(factor * magnitude for factor in (1, 2, 3, 5, 10) if factor * magnitude >= least)
