"""Records, dossiers and work items as files."""

from typing import Literal

from django.http import HttpResponseBase
from pydantic import Field

from reviews.actions.admin.signing_keys import present_key
from reviews.analytics.selection import select
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input
from reviews.api.http.paging import list_of
from reviews.api.reports import RoundChoice
from reviews.queries.exports import export_dossier, export_round, export_selection, work_item_files
from reviews.queries.lookup import find_repository, find_round, find_seat, find_ticket
from reviews.queries.signed.statements import signed_verdict
from reviews.responses import streamed
from reviews.rules.values import Value

Format = Literal["json", "md", "sarif", "csv", "tickets"]
_FORMS = {"application/json": dict, "application/sarif+json": dict, "text/markdown": str, "text/csv": str}


class ExportQuery(Input):
    format: Format = "json"


class RoundExportQuery(Input):
    format: Literal[Format, "intoto"] = Field("json", description="`intoto` is the verdict, signed.")


class RangeQuery(RoundChoice, ExportQuery):
    pass


class WorkItemFile(Value):
    name: str
    markdown: str


class RoundExport(Endpoint):
    @operation("export_round", _FORMS)
    def get(self, id: int, query: RoundExportQuery) -> HttpResponseBase:
        """Export a round's record, or its signed verdict"""
        round = find_round(self.actor, id)
        if query.format == "intoto":
            return streamed(signed_verdict(round, present_key()))
        return streamed(export_round(round, query.format))


class DossierExport(Endpoint):
    @operation("export_dossier", _FORMS)
    def get(self, repository: str, surface: str, ticket: str, query: ExportQuery) -> HttpResponseBase:
        """Export a seat's dossier, with the record of each of its rounds"""
        seat = find_seat(find_repository(self.actor, repository), f"{surface}/{ticket}")
        return streamed(export_dossier(seat, query.format))


class WorkItemsExport(Endpoint):
    @operation("export_work_items", list_of(WorkItemFile))
    def get(self, repository: str, ticket: str) -> dict[str, object]:
        """Export a ticket's work items, each as a Markdown file"""
        files = work_item_files(find_ticket(find_repository(self.actor, repository), ticket))
        return {"results": [WorkItemFile(name=name, markdown=text) for name, text in files], "next": None}


class RangeExport(Endpoint):
    @operation("export_rounds", _FORMS)
    def get(self, query: RangeQuery) -> HttpResponseBase:
        """Export the records of a date range, as a stream"""
        return streamed(export_selection(select(self.actor, query.model_dump()), query.format))
