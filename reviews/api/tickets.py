from collections import defaultdict
from typing import Any

from django.db.models import OuterRef, Subquery
from django.urls import reverse
from pydantic import Field

from reviews.actions.tickets import save_ticket
from reviews.api.changes import Criteria, criteria_of
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, Located, operation
from reviews.api.http.inputs import Input, Name, Prose, TicketNumber
from reviews.api.http.paging import PageQuery, list_of, page
from reviews.models import Generation, Ticket, TicketText
from reviews.queries.lookup import find_repository, find_ticket
from reviews.rules.values import Value


class TicketSummary(Value):
    repository: str
    number: int
    title: str
    body: str
    reference: str
    criteria: list[str]
    seats: list[str] = Field(description="The active generation on each surface that has been reviewed.")


class TicketFilter(PageQuery):
    reference: Name | None = Field(None, description="An outside reference, such as ABC-123.")


class TicketRequest(Input):
    """What is left out stays as it was."""

    number: TicketNumber | None = Field(None, description="Without one, the ledger picks a new one.")
    title: Name | None = None
    body: Prose | None = Field(None, description="Its acceptance criteria are read from it, unless they are given.")
    reference: str | None = Field(None, max_length=100)
    criteria: Criteria | None = None


class Tickets(Endpoint):
    @operation("list_tickets", list_of(TicketSummary))
    def get(self, repository: str, query: TicketFilter) -> dict[str, Any]:
        """List a repository's tickets, newest first"""
        found = find_repository(self.actor, repository).tickets.all()
        if query.reference:
            newest = TicketText.objects.filter(ticket=OuterRef("pk")).order_by("-id").values("reference")[:1]
            found = found.alias(reference=Subquery(newest)).filter(reference=query.reference.upper())
        return page(self.request, query, found, _summaries)

    @operation(
        "save_ticket",
        TicketSummary,
        status=201,
        examples=examples(a_ticket={"number": 970, "title": "Discounts", "criteria": ["A code lowers the price"]}),
    )
    def post(self, repository: str, body: TicketRequest) -> Located:
        """Create a ticket, or record a new version of its text and criteria"""
        texts = body.model_dump(include={"title", "body", "reference"})
        found = find_repository(self.actor, repository)
        ticket = save_ticket(self.actor, found, body.number, criteria=criteria_of(body.criteria), **texts)
        return Located(_summaries([ticket])[0], reverse("api:ticket", args=[found.name, ticket.number]))


class OneTicket(Endpoint):
    @operation("read_ticket", TicketSummary)
    def get(self, repository: str, ticket: str) -> TicketSummary:
        """Read a ticket"""
        return _summaries([find_ticket(find_repository(self.actor, repository), ticket)])[0]


def _summaries(tickets: list[Ticket]) -> list[TicketSummary]:
    texts: dict[int, TicketText] = defaultdict(TicketText)
    texts.update((text.ticket_id, text) for text in TicketText.objects.filter(ticket__in=tickets).order_by("id"))
    seats: dict[int, dict[int, str]] = defaultdict(dict)
    for one in Generation.objects.filter(seat__ticket__in=tickets).select_related("seat__ticket").order_by("id"):
        seats[one.seat.ticket_id][one.seat_id] = one.key
    return [
        TicketSummary(
            repository=ticket.repository.name,
            number=ticket.number,
            seats=list(seats[ticket.pk].values()),
            **{name: getattr(texts[ticket.pk], name) for name in ("title", "body", "reference", "criteria")},
        )
        for ticket in tickets
    ]
