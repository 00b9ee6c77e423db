"""What a lead can do to a seat and its rounds."""

from django.db.models import Q
from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.events import EventKind, announce
from reviews.actions.forge import forge
from reviews.actions.journal import Journal, on_round, on_ticket, required_reason
from reviews.actions.pipeline.assignments import end_open
from reviews.actions.pipeline.cancel import cancel
from reviews.actions.pipeline.seal import seal
from reviews.errors import Conflict
from reviews.models import Generation, Grant, Retirement, Round, Seat, Vacancy, Voiding
from reviews.models.rounds import LIVE_STATES
from reviews.queries.lookup import active_generation
from reviews.queries.seats.cap import rounds_left
from reviews.queries.seats.history import newest_round_id
from reviews.rules.vocabulary import RoundState


def retire_seat(actor: Actor, seat: Seat, cause: str) -> Generation:
    """Its successor inherits the dossier, and reads everything again."""
    require(actor, seat.ticket.repository, Access.LEAD, person=True)
    cause = required_reason(cause, "Retiring a seat")
    with on_ticket(seat.ticket, actor, "retire_seat") as journal:
        retired = active_generation(seat)
        for round in seat.rounds.filter(state__in=LIVE_STATES):
            cancel(journal, round, f"The seat {retired.key} was retired.")
        forge().publish_retirement(journal.add(Retirement(generation=retired, actor=actor.name, reason=cause)))
        return journal.add(Generation(seat=seat, number=retired.number + 1))


def vacate_seat(actor: Actor, seat: Seat, cause: str) -> None:
    """Earlier rounds are known of and cannot be rebuilt, so the next one reads everything."""
    require(actor, seat.ticket.repository, Access.LEAD, person=True)
    with on_ticket(seat.ticket, actor, "vacate_seat") as journal:
        vacate(journal, seat, required_reason(cause, "Marking a seat vacant"))


def vacate(journal: Journal, seat: Seat, cause: str) -> None:
    journal.add(Vacancy(seat=seat, actor=journal.actor.name, reason=cause, after_round=newest_round_id(seat)))


def void_round(actor: Actor, round: Round, cause: str) -> None:
    """It leaves the dossier and the count. Its retries share its reports, so they go with it."""
    require(actor, round.repository, Access.LEAD, person=True)
    cause = required_reason(cause, "Voiding a round")
    with on_round(round, actor, "void_round") as journal:
        if round.state == RoundState.VOID:
            raise Conflict("round_void", f"Round {round.pk} is void already.")
        chain = round.seat.rounds.filter(Q(pk=round.root_id) | Q(retry_of=round.root_id)).exclude(state=RoundState.VOID)
        for one in chain.order_by("id"):
            end_open(journal, one, "The round was voided.")
            journal.add(Voiding(round=one, actor=actor.name, reason=cause))
            journal.change(one, state=RoundState.VOID, review_closed=True, closed_at=one.closed_at or timezone.now())
            announce(journal, EventKind.ROUND_VOIDED, one)
            seal(journal, one)
        round.refresh_from_db(fields=Round.lifecycle)


def grant_round(actor: Actor, round: Round, reason: str) -> None:
    """One round more than the cap, for this round's artifact."""
    require(actor, round.repository, Access.LEAD, person=True)
    reason = required_reason(reason, "Granting a round")
    with on_round(round, actor, "grant_round") as journal:
        if rounds_left(round.artifact, round.policy.max_rounds) > 0:
            raise Conflict("not_at_cap", f"{round.artifact.name} has not reached its round cap, so it needs no grant.")
        after = newest_round_id(round.seat_id)
        journal.add(
            Grant(artifact=round.artifact, kind=Grant.Kind.ROUND, actor=actor.name, reason=reason, after_round=after)
        )
