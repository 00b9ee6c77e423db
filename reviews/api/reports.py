"""Reports across pull requests."""

from datetime import date
from typing import Any, Literal
from urllib.parse import urlencode

from django.http import HttpResponseBase
from django.urls import reverse
from pydantic import Field

from reviews.analytics.catalogue import VARIATIONS, asked_topic
from reviews.analytics.rows import rows_behind
from reviews.analytics.selection import select
from reviews.analytics.summaries import ReportDocument, chosen_table, figures_csv, plain_row, summary_document
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input, Name
from reviews.api.http.paging import PageQuery, link_with_cursor, list_of
from reviews.formats.exports import Download
from reviews.responses import absolute_url, streamed
from reviews.rules.values import Value


class RoundChoice(Input):
    repository: Name | None = None
    since: date | None = Field(None, description="The first day.")
    until: date | None = Field(None, description="The last day.")
    author: Name | None = None
    reviewer: Name | None = None
    policy: Name | None = None
    time_zone: Name | None = Field(None, description="Of the dates. By default the account's, else UTC.")


class ReportChoice(RoundChoice):
    under: Name | None = Field(None, description="For `replay`: another policy.")
    threshold: int | None = Field(None, ge=1, le=10, description="For `replay`: another confidence threshold.")
    without: Name | None = Field(None, description="For `replay`: reviewers to leave out, with commas.")
    counting: Name | None = Field(None, description="For `replay`: reviewers on trial to count, with commas.")


class ReportQuery(ReportChoice):
    format: Literal["json", "csv"] = "json"
    table: Name | None = Field(None, description="For CSV, which holds one.")


class RowsQuery(ReportChoice, PageQuery):
    figure: str = Field(max_length=5_000, description="A figure's key.")


class FigureRow(Value, extra="allow"):
    """Its other keys depend on what it is, such as a round, a merge or a finding."""

    round_id: int | None


class OneReport(Endpoint):
    @operation("read_report", {"application/json": ReportDocument, "text/csv": str})
    def get(self, topic: str, query: ReportQuery) -> ReportDocument | HttpResponseBase:
        """Read a report

        The topics are `outcomes`, `merges`, `reviewers`, `backlog`, `dismissed`, `access`, `hot-spots`, `panels` and
        `replay`. Without `since`, all but `backlog` are about the last 90 days.
        """
        asked = query.model_dump(exclude_none=True)
        chosen = asked_topic(topic, asked)
        selection = select(self.actor, asked, recent=chosen.recent)
        summary = chosen.summary(selection)
        if query.format == "csv":
            table = chosen_table(summary, query.table)
            return streamed(Download(f"{chosen.name}-{table.key}", "csv", figures_csv(table.columns, table.rows)))
        filters = selection.filters_with_zone()
        filters |= {key: str(asked[key]) for key in VARIATIONS if key in asked}
        rows = absolute_url(self.request, reverse("api:report_rows", args=[chosen.name]))
        return summary_document(
            chosen.name, filters, summary, lambda key: f"{rows}?{urlencode(filters | {'figure': key})}"
        )


class ItsRows(Endpoint):
    @operation("list_report_rows", list_of(FigureRow))
    def get(self, topic: str, query: RowsQuery) -> dict[str, Any]:
        """List the rows behind a report's figure, newest first"""
        asked = query.model_dump(exclude_none=True)
        chosen = asked_topic(topic, asked)
        selection = select(self.actor, asked, recent=chosen.recent)
        behind = rows_behind(chosen.summary(selection), query.figure, selection)
        ids = [pk for pk in behind.ids if query.cursor is None or pk < query.cursor]
        return {
            "results": [plain_row(behind.columns, row) for row in behind.table(ids[: query.limit]).rows],
            "next": link_with_cursor(self.request, ids[query.limit - 1]) if len(ids) > query.limit else None,
        }
