"""A report across rounds as JSON and as CSV."""

from collections.abc import Callable, Iterable, Iterator

from pydantic import Field

from reviews.analytics.figures import Column, Figure, Summary, Table, Unit
from reviews.errors import NotFound
from reviews.formats.spreadsheet import csv_lines
from reviews.rules.text import shorten
from reviews.rules.values import Value, suggestion


class ReportFigure(Value):
    value: int | float | str | None = Field(description="Null where it is unknown. A share is between 0 and 1.")
    figure: str | None = Field(None, description="Its key, by which the rows behind it can be asked for.")
    rows: str | None = Field(None, description="The address of those rows.")
    round_id: int | None = None
    at_least: bool = Field(False, description="A part of it is unknown.")


class ReportColumn(Value):
    key: str
    label: str
    unit: Unit


class ReportTable(Value):
    title: str
    note: str
    columns: list[ReportColumn]
    rows: list[dict[str, ReportFigure]]


class ReportDocument(Value):
    report: str
    filters: dict[str, str]
    notes: list[str]
    figures: dict[str, ReportFigure]
    tables: dict[str, ReportTable]


def summary_document(
    name: str, filters: dict[str, str], summary: Summary, address: Callable[[str], str] | None = None
) -> ReportDocument:
    def shaped(key: str, figure: Figure) -> ReportFigure:
        behind = {"figure": key, "rows": address and address(key)} if figure.kind else {}
        return ReportFigure(value=figure.value, round_id=figure.round_id, at_least=figure.at_least, **behind)

    def tabled(table: Table) -> ReportTable:
        rows = [
            {c.key: shaped(table.figure_key(row, c), figure) for c, figure in zip(table.columns, row, strict=True)}
            for row in table.rows
        ]
        columns = [ReportColumn(**vars(column)) for column in table.columns]
        return ReportTable(title=table.title, note=table.note, columns=columns, rows=rows)

    return ReportDocument(
        report=name,
        filters=filters,
        notes=summary.notes,
        figures={one.column.key: shaped(one.column.key, one.figure) for one in summary.headlines},
        tables={table.key: tabled(table) for table in summary.tables},
    )


def chosen_table(summary: Summary, key: str | None) -> Table:
    """A sheet holds one table."""
    tables = {table.key: table for table in summary.tables}
    if key and key not in tables:
        raise NotFound("unknown_table", f"The report has no table '{shorten(key, 60)}'.{suggestion(key, list(tables))}")
    return tables.get(key or summary.sheet, summary.tables[0])


def figures_csv(columns: list[Column], rows: Iterable[list[Figure]]) -> Iterator[str]:
    """Numbers stay numbers, so a further column says where a cost is only a lower bound."""
    costs = any(column.unit == "cost" for column in columns)
    header = [column.key for column in columns] + ["cost_incomplete"] * costs
    return csv_lines(
        header,
        ([figure.value for figure in row] + [_incomplete(columns, row)] * costs for row in rows),
    )


def _incomplete(columns: list[Column], row: list[Figure]) -> bool:
    return any(f.at_least or (f.value is None and f.ids) for c, f in zip(columns, row, strict=True) if c.unit == "cost")


def plain_row(columns: list[Column], row: list[Figure]) -> dict[str, float | str | None]:
    return {"round_id": row[0].round_id} | {column.key: f.value for column, f in zip(columns, row, strict=True)}
