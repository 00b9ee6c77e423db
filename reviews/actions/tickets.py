from django.db.models import Max

from reviews.access import Access, Actor, require
from reviews.actions.journal import Journal, journalled, lock
from reviews.errors import Refusal
from reviews.models import Repository, Ticket, TicketText
from reviews.models.tickets import FIRST_OWN_TICKET
from reviews.queries.lookup import ticket_number, ticket_text
from reviews.rules.changes.criteria import read_criteria
from reviews.rules.text import clean

LARGEST_TICKET = 2**31 - 1


def save_ticket(
    actor: Actor,
    repository: Repository,
    number: int | str | None = None,
    *,
    title: str | None = None,
    body: str | None = None,
    reference: str | None = None,
    criteria: list[str] | None = None,
) -> Ticket:
    """Create the ticket if need be, and record what is given of its text. A body's criteria are read from it."""
    require(actor, repository, Access.REVIEWER)
    with journalled(repository, actor, "save_ticket") as journal:
        ticket = locked_ticket(journal, number)
        revise_ticket(journal, ticket, title=title, body=body, reference=reference, criteria=criteria)
    return ticket


def locked_ticket(journal: Journal, number: int | str | None) -> Ticket:
    """The ticket with this number or key, created if need be. Without either, a new one of the ledger's own."""
    repository = journal.repository
    if isinstance(number, str):
        return _ticket_with_key(journal, number)
    if number is not None and not 0 < number <= LARGEST_TICKET:
        raise Refusal("bad_ticket", f"A ticket's number is between 1 and {LARGEST_TICKET:,}, which {number} is not.")
    locked = repository.tickets.select_for_update(no_key=True)
    if number is None or not (ticket := locked.filter(number=number).first()):
        lock(repository)
        if number is None:
            own = repository.tickets.filter(number__gte=FIRST_OWN_TICKET, number__lt=10 * FIRST_OWN_TICKET)
            number = (own.aggregate(last=Max("number"))["last"] or FIRST_OWN_TICKET - 1) + 1
        # A new row needs no lock: no other transaction sees it.
        ticket = locked.filter(number=number).first() or journal.add(Ticket(repository=repository, number=number))
    return ticket


def _ticket_with_key(journal: Journal, key: str) -> Ticket:
    if (number := ticket_number(journal.repository, key)) is None:
        # Two first uses of one key must not each get a ticket.
        lock(journal.repository)
        number = ticket_number(journal.repository, key)
    ticket = locked_ticket(journal, number)
    if number is None:
        revise_ticket(journal, ticket, reference=key)
    return ticket


def revise_ticket(
    journal: Journal,
    ticket: Ticket,
    *,
    title: str | None = None,
    body: str | None = None,
    reference: str | None = None,
    criteria: list[str] | None = None,
) -> TicketText:
    old = ticket_text(ticket)
    if reference and len(reference) > 100:
        raise Refusal("bad_ticket", "A ticket's reference has at most 100 characters.")
    if criteria is None and body is not None and body != old.body and (read_criteria(body) or read_criteria(old.body)):
        criteria = read_criteria(body)
    new = TicketText(
        ticket=ticket,
        actor=journal.actor.name,
        title=old.title if title is None else clean(title),
        body=old.body if body is None else clean(body),
        reference=old.reference if reference is None else clean(reference).upper(),
        criteria=old.criteria if criteria is None else [clean(text) for text in criteria],
    )
    unchanged = all(getattr(new, name) == getattr(old, name) for name in ("title", "body", "reference", "criteria"))
    return old if unchanged else journal.add(new)
