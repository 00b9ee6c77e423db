from typing import Any

from django.db.models import OuterRef, Subquery
from pydantic import Field

from reviews.access import Actor
from reviews.actions.decisions.seats import retire_seat, vacate_seat
from reviews.actions.pipeline.artifacts import replace_artifact
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Id, ReasonRequest, TicketNumber
from reviews.api.http.paging import PageQuery, given, list_of, page, under
from reviews.errors import NotFound
from reviews.models import Artifact, Generation, Round, Seat
from reviews.queries.lookup import find_repository, find_seat
from reviews.queries.seats.dossier import Dossier, dossier
from reviews.rules.values import Value
from reviews.rules.vocabulary import Surface


class SeatSummary(Value):
    seat: str = Field(description="With its active generation, such as review/970#2.")
    ticket: int
    surface: Surface
    newest_round_id: int | None


class SeatFilter(PageQuery):
    ticket: TicketNumber | None = None
    surface: Surface | None = None


class ReplacementRequest(ReasonRequest):
    old: Id = Field(description="The `artifact.id` of one of the seat's round records.")
    new: Id


class Seats(Endpoint):
    @operation("list_seats", list_of(SeatSummary))
    def get(self, repository: str, query: SeatFilter) -> dict[str, Any]:
        """List a repository's seats, newest first"""
        tickets = find_repository(self.actor, repository).tickets.filter(**given(query, ticket="number"))
        found = Seat.objects.filter(under("ticket", tickets), **given(query, surface="surface"))
        found = found.prefetch_related("ticket").annotate(
            active=Subquery(Generation.objects.filter(seat=OuterRef("pk")).order_by("-number").values("number")[:1]),
            newest=Subquery(Round.objects.filter(seat=OuterRef("pk")).order_by("-id").values("id")[:1]),
        )
        return page(self.request, query, found, lambda rows: map(_summary, rows))


class OneSeat(Endpoint):
    @operation("read_dossier", Dossier)
    def get(self, repository: str, surface: str, ticket: str) -> Dossier:
        """Read a seat's dossier: its verdicts in order, and what became of each finding"""
        return dossier(_seat(self.actor, repository, surface, ticket))


class Retire(Endpoint):
    @operation("retire_seat", Dossier)
    def post(self, repository: str, surface: str, ticket: str, body: ReasonRequest) -> Dossier:
        """Retire a seat

        For leads who are people. Its successor inherits the dossier, and reads everything again.
        """
        return dossier(retire_seat(self.actor, _seat(self.actor, repository, surface, ticket), body.reason).seat)


class Vacate(Endpoint):
    @operation("vacate_seat", Dossier)
    def post(self, repository: str, surface: str, ticket: str, body: ReasonRequest) -> Dossier:
        """Say that a seat's earlier rounds cannot be rebuilt

        For leads who are people. The next round reads everything.
        """
        seat = _seat(self.actor, repository, surface, ticket)
        vacate_seat(self.actor, seat, body.reason)
        return dossier(seat)


class Replace(Endpoint):
    @operation("replace_artifact", Dossier)
    def post(self, repository: str, surface: str, ticket: str, body: ReplacementRequest) -> Dossier:
        """Say that one branch or pull request takes the place of another

        For people. The next round reads everything, and audits the findings of both.
        """
        seat = _seat(self.actor, repository, surface, ticket)
        replace_artifact(self.actor, _artifact(seat, body.old), _artifact(seat, body.new), body.reason)
        return dossier(seat)


def _seat(actor: Actor, repository: str, surface: str, ticket: str) -> Seat:
    return find_seat(find_repository(actor, repository), f"{surface}/{ticket}")


def _artifact(seat: Seat, id: int) -> Artifact:
    if artifact := seat.artifacts.filter(pk=id).first():
        return artifact
    raise NotFound("unknown_artifact", f"The seat {seat.key} has no artifact {id}.")


def _summary(seat: Any) -> SeatSummary:
    key = Generation(seat=seat, number=seat.active).key
    return SeatSummary(seat=key, ticket=seat.ticket.number, surface=seat.surface, newest_round_id=seat.newest)
