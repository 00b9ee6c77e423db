"""Exports, checkpoints and verification."""

from typing import Literal

from django.http import HttpResponseBase
from pydantic import Field

from reviews.access import visible_repositories
from reviews.api.endpoint import Endpoint, operation
from reviews.api.inputs import Input, Name
from reviews.api.paging import list_of
from reviews.api.reports import RoundChoice
from reviews.downloads import streamed
from reviews.formats.proof import read_checkpoints
from reviews.queries.exports import export_dossier, export_round, export_selection, work_item_files
from reviews.queries.lookup import find_repository, find_round, find_seat, find_ticket
from reviews.queries.reports.selection import select
from reviews.queries.verify import examine_for, present_checkpoints
from reviews.rules.values import Value

_FORMS = {"application/json": dict, "application/sarif+json": dict, "text/markdown": str, "text/csv": str}


class ExportQuery(Input):
    format: Literal["json", "md", "sarif", "csv"] = "json"


class RangeQuery(RoundChoice, ExportQuery):
    pass


class WorkItemFile(Value):
    name: str
    markdown: str


class PresentCheckpoint(Value):
    repository: str
    checkpoint: str


class VerifyRequest(Input):
    checkpoints: list[Name] = Field([], max_length=10_000, description="Each as `repository:sequence:hash`.")


class VerificationProblem(Value):
    code: str
    message: str


class Verified(Value):
    verified: bool
    entries: int
    rows: int
    problems: list[VerificationProblem]


class RoundExport(Endpoint):
    @operation("export_round", _FORMS)
    def get(self, id: int, query: ExportQuery) -> HttpResponseBase:
        """Export a round's record"""
        return streamed(export_round(find_round(self.actor, id), query.format))


class DossierExport(Endpoint):
    @operation("export_dossier", _FORMS)
    def get(self, repository: str, surface: str, ticket: int, query: ExportQuery) -> HttpResponseBase:
        """Export a seat's dossier, with the record of each of its rounds"""
        seat = find_seat(find_repository(self.actor, repository), f"{surface}/{ticket}")
        return streamed(export_dossier(seat, query.format))


class WorkItemsExport(Endpoint):
    @operation("export_work_items", list_of(WorkItemFile))
    def get(self, repository: str, ticket: int) -> dict[str, object]:
        """Export a ticket's work items, each as a Markdown file"""
        files = work_item_files(find_ticket(find_repository(self.actor, repository), ticket))
        return {"results": [WorkItemFile(name=name, markdown=text) for name, text in files], "next": None}


class RangeExport(Endpoint):
    @operation("export_rounds", _FORMS)
    def get(self, query: RangeQuery) -> HttpResponseBase:
        """Export the records of a date range, as a stream"""
        return streamed(export_selection(select(self.actor, query.model_dump()), query.format))


class Checkpoints(Endpoint):
    @operation("list_checkpoints", list_of(PresentCheckpoint))
    def get(self) -> dict[str, object]:
        """List where each journal ends now, to keep elsewhere"""
        marks = present_checkpoints(visible_repositories(self.actor))
        return {"results": [PresentCheckpoint(repository=m.repository, checkpoint=str(m)) for m in marks], "next": None}


class Verify(Endpoint):
    @operation("verify_ledger", Verified)
    def post(self, body: VerifyRequest) -> Verified:
        """Check the caller's repositories against their journals, and against checkpoints

        It reads every row. A damaged ledger is no error: it answers 200, with `verified` false.
        """
        result = examine_for(self.actor, read_checkpoints("\n".join(body.checkpoints)) if body.checkpoints else [])
        problems = [VerificationProblem(**problem._asdict()) for problem in result.problems]
        return Verified(verified=not problems, entries=result.entries, rows=result.rows, problems=problems)
