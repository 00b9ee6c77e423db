"""The tickets that a change says it is for: by number, by a tracker's reference, or as a file on the base."""

from reviews.actions.journal import Journal
from reviews.actions.tickets import locked_ticket, revise_ticket
from reviews.errors import Refusal
from reviews.models import Repository, TicketText
from reviews.queries.lookup import ticket_number
from reviews.rules.changes.criteria import claimed_tickets, keys_in_branch, referred_tickets
from reviews.rules.vocabulary import ArtifactKind
from reviews.sources.change import Change
from reviews.sources.tickets import ticket_file


def tickets_claimed(journal: Journal, change: Change, named: int | None) -> list[int]:
    """A claim on a ticket that does not exist is refused."""
    if change.kind is ArtifactKind.PULL_REQUEST:
        return change.tickets
    numbers = []
    for claim in claimed_tickets(change.description):
        number = named if claim.isdigit() and int(claim) == named else _find(journal, change, claim)
        if number is None:
            raise _unknown(claim)
        numbers.append(number)
    return list(dict.fromkeys(numbers))


def ticket_referred_to(journal: Journal, change: Change) -> int | None:
    """A mention is no claim, so one that leads nowhere refuses nothing."""
    if change.kind is ArtifactKind.PULL_REQUEST:
        return None
    mentioned = referred_tickets(f"{change.title}\n\n{change.description}")
    return next(filter(None, (_find(journal, change, name) for name in mentioned)), None)


def key_of_branch(repository: Repository, branch: str) -> str | None:
    """A key in lower case counts only for a project that the ledger knows, or `fix-12` would be one."""
    texts = TicketText.objects.filter(ticket__repository=repository)
    for key in keys_in_branch(branch):
        if key.isupper() or texts.filter(reference__startswith=f"{key.upper().partition('-')[0]}-").exists():
            return key.upper()
    return None


def _find(journal: Journal, change: Change, name: str) -> int | None:
    if name.isdigit():
        return int(name) if journal.repository.tickets.filter(number=name).exists() else None
    number = ticket_number(journal.repository, name)
    if "." not in name or change.git is None:
        return number
    # As the base has it, so that a change cannot soften its own criteria.
    if not (file := ticket_file(change.git, change.base, name)):
        return None
    ticket = locked_ticket(journal, number)
    revise_ticket(journal, ticket, title=file.title, body=file.body, reference=name)
    return ticket.number


def _unknown(claim: str) -> Refusal:
    message = f"The description claims ticket {claim}, which does not exist."
    if "." in claim:
        return Refusal("unknown_ticket", f"{message} Its base has no such file: correct the path, or merge it first.")
    return Refusal(
        "unknown_ticket", f"{message} Naming it as the round's ticket creates it.", usage=f"Add --ticket {claim}."
    )
