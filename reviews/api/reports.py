"""Reports across pull requests, and the merges that they rest on."""

from datetime import date
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from django.http import HttpResponseBase
from django.urls import reverse
from pydantic import AwareDatetime, Field

from reviews.actions.merges import record_merge
from reviews.api.description import examples
from reviews.api.endpoint import Endpoint, operation
from reviews.api.inputs import Input, Name
from reviews.api.paging import PageQuery, link_with_cursor, list_of
from reviews.config import load_config
from reviews.downloads import streamed
from reviews.formats.exports import Download
from reviews.formats.summaries import ReportDocument, chosen_table, figures_csv, plain_row, summary_document
from reviews.models import Appearance
from reviews.queries.lookup import find_repository
from reviews.queries.reports.catalogue import VARIATIONS, asked_topic
from reviews.queries.reports.rows import rows_behind
from reviews.queries.reports.selection import select
from reviews.rules.values import Value
from reviews.rules.vocabulary import ArtifactKind, Outcome

Commit = Annotated[str, Field(pattern="^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$")]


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
    table: Name | None = Field(None, description="For CSV. By default the first.")


class RowsQuery(ReportChoice, PageQuery):
    figure: str = Field(max_length=5_000, description="A figure's key.")


class FigureRow(Value, extra="allow"):
    """Its other keys depend on whether it is a round, a merge, a finding or an assignment."""

    round_id: int | None


class MergeRequest(Input):
    name: str = Field(min_length=1, max_length=500, description="As the round record's `artifact.name` has it.")
    kind: ArtifactKind = ArtifactKind.PULL_REQUEST
    head: Commit = Field(description="The head that was merged.")
    commit: Commit | None = Field(None, description="What it became on the base.")
    merged_by: Name | None = None
    merged_at: AwareDatetime | None = Field(None, description="By default, now.")
    title: str = Field("", max_length=1_000)
    author: Name | None = None
    url: str = Field("", max_length=2_000)


class RecordedMerge(Value):
    id: int
    round_id: int | None = Field(description="The round whose verdict was in force. Null if it was not reviewed.")
    outcome: Outcome | None
    stale: bool
    overridden: bool
    open_blockers: list[str]


class OneReport(Endpoint):
    @operation("read_report", {"application/json": ReportDocument, "text/csv": str})
    def get(self, topic: str, query: ReportQuery) -> ReportDocument | HttpResponseBase:
        """Read a report

        The topics are `outcomes`, `merges`, `reviewers`, `backlog`, `hot-spots`, `panels` and `replay`. Without
        `since`, all but `backlog` are about the last 90 days.
        """
        asked = query.model_dump(exclude_none=True)
        chosen = asked_topic(topic, asked)
        selection = select(self.actor, asked, recent=chosen.recent)
        summary = chosen.summary(selection)
        if query.format == "csv":
            table = chosen_table(summary, query.table)
            return streamed(Download(f"{chosen.name}-{table.key}", "csv", figures_csv(table.columns, table.rows)))
        filters = selection.filters() | {"time_zone": str(selection.zone)}
        filters |= {key: str(asked[key]) for key in VARIATIONS if key in asked}
        path, public = reverse("api:report_rows", args=[chosen.name]), load_config().public_url
        rows = public + path if public else self.request.build_absolute_uri(path)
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


class Merges(Endpoint):
    @operation(
        "record_merge",
        RecordedMerge,
        status=201,
        examples=examples(branch={"kind": "branch", "name": "discounts", "head": "0" * 40, "merged_by": "lead"}),
    )
    def post(self, repository: str, body: MergeRequest) -> RecordedMerge:
        """Record that a pull request or branch was merged

        Also one that was never reviewed. A live round on it is cancelled. The same head again changes nothing.
        """
        merge = record_merge(self.actor, find_repository(self.actor, repository), **body.model_dump(exclude_none=True))
        blockers = Appearance.objects.filter(pk__in=merge.open_blockers).order_by("id")
        return RecordedMerge(
            id=merge.pk,
            round_id=merge.round_id,
            outcome=Outcome(merge.outcome) if merge.outcome else None,
            stale=merge.stale,
            overridden=merge.override_id is not None,
            open_blockers=list(blockers.values_list("finding__key", flat=True)),
        )
