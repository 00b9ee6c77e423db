from typing import Any, Literal

from django.db.models import QuerySet
from pydantic import Field

from reviews.actions.decisions.resolutions import mark_work_item
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input, Prose
from reviews.api.http.paging import RepositoryQuery, TicketQuery, list_of, page, under
from reviews.errors import NotFound
from reviews.models import WorkItem, WorkItemMark
from reviews.queries.seats.work import with_states
from reviews.rules.record.record import WorkItemRecord


class ListedWorkItem(WorkItemRecord):
    id: int
    repository: str
    ticket: int
    seat: str
    round_id: int
    state: Literal["open", "under_way", "blocked", "waived", "resolved", "done", "withdrawn", "void"]
    reason: str = Field(description="Why it is blocked or waived.")


class MarkRequest(Input):
    mark: WorkItemMark.Kind
    reason: Prose = Field("", description="Needed for `blocked` and `waived`.")


class WorkItems(Endpoint):
    @operation("list_work_items", list_of(ListedWorkItem))
    def get(self, query: TicketQuery) -> dict[str, Any]:
        """List work items, newest first"""
        return page(self.request, query, _items().filter(under("ticket", query.tickets(self.actor))), _listed)


class Marks(Endpoint):
    @operation("mark_work_item", ListedWorkItem, status=201, examples=examples(started={"mark": "under_way"}))
    def post(self, id: int, body: MarkRequest) -> ListedWorkItem:
        """Mark a work item as under way, blocked, open or waived

        Waiving is for leads who are people. An item is finished by resolving its finding.
        """
        item = _items().filter(pk=id, ticket__repository__in=RepositoryQuery().repositories(self.actor)).first()
        if item is None:
            raise NotFound("unknown_work_item", f"There is no work item {id}.")
        mark_work_item(self.actor, item, body.mark, body.reason)
        return _listed([item])[0]


def _items() -> QuerySet[WorkItem]:
    return WorkItem.objects.select_related("ticket__repository", "finding__seat__ticket", "round")


def _listed(items: list[WorkItem]) -> list[ListedWorkItem]:
    return [
        ListedWorkItem(
            id=item.pk,
            repository=item.ticket.repository.name,
            ticket=item.ticket.number,
            seat=item.finding.seat.key,
            round_id=item.round_id,
            round=item.round.number,
            number=item.number,
            title=item.title,
            finding=item.finding.key,
            parent=item.parent,
            state=work.state,
            reason=work.reason,
        )
        for item, work in zip(items, with_states(items), strict=True)
    ]
