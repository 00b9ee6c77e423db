"""A report, and the rows behind any of its figures."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from reviews.analytics.catalogue import VARIATIONS, Topic, asked_topic
from reviews.analytics.figures import Column, Figure, Table, in_words
from reviews.analytics.rows import rows_behind
from reviews.analytics.selection import Selection, select
from reviews.analytics.summaries import chosen_table, figures_csv
from reviews.errors import Refusal
from reviews.formats.exports import Download
from reviews.policies import policy_files
from reviews.responses import streamed
from reviews.web.actors import actor_of
from reviews.web.paging import page_of
from reviews.web.reports import charts
from reviews.web.reports.filters import filter_context, filters_checked

_ROWS_SHOWN = 50
_FITTING = 7  # columns of text


@dataclass(frozen=True)
class _Asked:
    topic: Topic
    selection: Selection
    query: dict[str, str]  # with the dates spelt out, so that a link means the same tomorrow
    since: str  # as it was asked for. The usual 90 days must not follow the reader to a report that has no such limit

    def page(self, **more: str) -> str:
        query = {name: value for name, value in (self.query | {"since": self.since} | more).items() if value}
        return f"{reverse('report', args=[self.topic.name])}?{urlencode(query)}"

    def link(self, view: str = "report", **more: str) -> str:
        return f"{reverse(view, args=[self.topic.name])}?{urlencode(self.query | more)}"

    def cell(self, key: str, column: Column, figure: Figure) -> dict[str, Any]:
        href = self.link("report_rows", figure=key, **({} if self.since else {"usual": "1"})) if figure.ids else ""
        if figure.finding_id:
            href = reverse("finding", args=[figure.finding_id])
        elif figure.round_id:
            href = reverse("round", args=[figure.round_id])
        return {
            "text": in_words(figure, column.unit),
            "href": figure.url or href,
            "column": column,
            "faint": not figure.value,
        }

    def table(self, table: Table, most: int | None = None) -> dict[str, Any]:
        rows = [
            [self.cell(table.figure_key(row, c), c, figure) for c, figure in zip(table.columns, row, strict=True)]
            for row in table.rows[:most]
        ]
        form = table.chart.form if table.chart and rows else ""
        drawn_after = table.chart.columns[-1] if table.chart and form != "stacks" else ""
        return {
            "table": table,
            "rows": list(zip(rows, charts.in_rows(table) if drawn_after else [None] * len(rows), strict=False)),
            "drawn_after": drawn_after,
            "stacks": form == "stacks" and charts.stacks(table, [[cell["href"] for cell in row] for row in rows]),
            "csv": self.link(format="csv", table=table.key),
            "everything": len(rows) < len(table.rows) and self.page(all="1"),
        }


def _asked(request: HttpRequest, name: str) -> _Asked:
    topic = asked_topic(name, request.GET)
    selection = select(actor_of(request), request.GET, recent=topic.recent)
    more = {key: value for key in ("time_zone", *VARIATIONS) if (value := request.GET.get(key))}
    return _Asked(
        topic, selection, selection.filters() | more, "" if "usual" in request.GET else request.GET.get("since", "")
    )


def _wants_csv(request: HttpRequest) -> bool:
    if request.GET.get("format", "csv") != "csv":
        raise Refusal("unknown_format", "A report's page comes as itself or as csv. The API gives JSON.")
    return "format" in request.GET


@require_safe
@filters_checked
def report(request: HttpRequest, topic: str = "outcomes") -> HttpResponseBase:
    asked = _asked(request, topic)
    summary = asked.topic.summary(asked.selection)
    if _wants_csv(request):
        table = chosen_table(summary, request.GET.get("table"))
        return streamed(Download(f"{asked.topic.name}-{table.key}", "csv", figures_csv(table.columns, table.rows)))
    most = None if request.GET.get("all") else _ROWS_SHOWN
    context = {
        "topic": asked.topic,
        "notes": summary.notes,
        "headlines": [
            asked.cell(one.column.key, one.column, one.figure) | {"alarming": one.alarming and one.figure.value}
            for one in summary.headlines
        ],
        "tables": [asked.table(table, most) for table in summary.tables],
        "policies": list(policy_files()),
        "wide": any(len(table.columns) > _FITTING and table.columns[2].unit == "text" for table in summary.tables),
        "thresholds": [str(number) for number in range(1, 11)],
    }
    return render(request, "reports/report.html", context | filter_context(request, asked.selection, asked.topic.name))


@require_safe
def rows(request: HttpRequest, topic: str) -> HttpResponseBase:
    asked, key = _asked(request, topic), request.GET.get("figure", "")
    behind = rows_behind(asked.topic.summary(asked.selection), key, asked.selection)
    if _wants_csv(request):
        return streamed(Download(behind.kind, "csv", figures_csv(behind.columns, behind.all_rows())))
    page = page_of(request, behind.ids)
    context = {
        "topic": asked.topic,
        "behind": behind,
        "page": page,
        "back": asked.page(),
        "shown": asked.table(behind.table(page.items)),
        "csv": asked.link("report_rows", figure=key, format="csv"),
    }
    return render(request, "reports/rows.html", context)
