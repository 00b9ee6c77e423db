"""What a person decides about an entry of the deferred list."""

from reviews.access import Access, Actor, require
from reviews.actions.journal import Journal, journalled, lock, required_reason
from reviews.actions.opening.placement import seat_of
from reviews.actions.pipeline.alerts import update_alerts
from reviews.actions.pipeline.closing import add_work_items
from reviews.actions.tickets import LARGEST_TICKET, locked_ticket
from reviews.errors import Conflict, Refusal
from reviews.models import Appearance, DeferralDecision, Finding, Promotion, Ticket, WorkItem
from reviews.queries.lookup import ticket_number
from reviews.queries.seats.history import newest_round_id
from reviews.queries.seats.work import deferred
from reviews.rules.text import clean
from reviews.rules.vocabulary import ID_LETTERS, Severity, Surface

Choice = DeferralDecision.Choice


def decide_deferred(
    actor: Actor, finding: Finding, choice: Choice, reason: str = "", *, ticket: int | str | None = None
) -> Finding:
    """Promote it to a work item of `ticket`, by default its own, accept it for good, or carry it on.

    Gives the finding that it goes on as, which on another ticket is a new one.
    """
    own = finding.seat.ticket
    require(actor, own.repository, Access.REVIEWER, person=True)
    if ticket is not None and choice != Choice.PROMOTE:
        raise Refusal("bad_choice", "Only a promotion takes a ticket.")
    with journalled(own.repository, actor, "decide_deferred") as journal:
        target = own if ticket is None else _ticket(journal, ticket)
        for one in sorted({own, target}, key=lambda one: one.pk):
            lock(one)
        entry = deferred([own.repository]).filter(finding=finding).first()
        if entry is None:
            raise Conflict("not_deferred", f"{finding.key} is not on the deferred list.")
        if choice == Choice.ACCEPT and Severity(entry.severity).serious:
            required_reason(reason, f"Accepting a {entry.severity} for good")
        said = {"actor": actor.name, "reason": clean(reason.strip()), "after_round": newest_round_id(finding.seat_id)}
        decision = journal.add(DeferralDecision(finding=finding, choice=choice, **said))
        if target != own:
            return _move(journal, decision, entry, target)
        if choice == Choice.PROMOTE:
            add_work_items(journal, entry.round, [(finding.pk, entry.title, "")])
            update_alerts(finding.seat_id)
    return finding


def _ticket(journal: Journal, name: int | str) -> Ticket:
    """One that exists is not locked yet, since two tickets are locked in the order of their ids."""
    number = ticket_number(journal.repository, name) or 0
    known = journal.repository.tickets.filter(number=number).first() if 0 < number <= LARGEST_TICKET else None
    return known or locked_ticket(journal, name)


def _move(journal: Journal, decision: DeferralDecision, entry: Appearance, ticket: Ticket) -> Finding:
    """Its id there has the round 0, which no round of the seat can take."""
    origin = decision.finding
    seat = seat_of(journal, ticket, Surface(origin.seat.surface))
    prefix = f"{ID_LETTERS[Surface(seat.surface)]}0"
    serial = seat.findings.filter(prefix=prefix).count() + 1
    named = {"prefix": prefix, "serial": serial, "key": f"{prefix}-F{serial}"}
    moved = journal.add(Finding(seat=seat, round=entry.round, same_as_id=origin.same_as_id or origin.pk, **named))
    journal.add(Promotion(decision=decision, finding=moved, appearance=entry))
    number, parent = ticket.work_items.count() + 1, f"ticket {origin.seat.ticket.number}"
    journal.add(
        WorkItem(ticket=ticket, number=number, title=entry.title, round=entry.round, finding=moved, parent=parent)
    )
    return moved
