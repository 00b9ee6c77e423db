"""Finding things by the names that people use, among those that the actor may see."""

import re

from django.contrib.auth.models import User

from reviews.access import Actor, access_to, visible_repositories
from reviews.errors import NotFound, Refusal
from reviews.models import Finding, Generation, Repository, Round, Seat, Ticket, TicketText
from reviews.queries.rounds.record import round_by_id
from reviews.rules.text import clean
from reviews.rules.vocabulary import RoundState, Surface

_SEAT_KEY = re.compile(rf"({'|'.join(Surface)})/(\d{{1,10}}|[a-z][a-z0-9]*-\d+)(?:#(\d{{1,9}}))?")


def find_repository(actor: Actor, name: str) -> Repository:
    repository = Repository.objects.filter(name=clean(name)).first()
    if repository and access_to(actor, repository):
        return repository
    raise NotFound("unknown_repository", f"There is no repository named '{name}'.")


def find_account(**by: object) -> User:
    """For administrators, who know every account."""
    if user := User.objects.filter(**by).first():
        return user
    raise NotFound("unknown_account", f"There is no account '{next(iter(by.values()))}'.")


def find_round(actor: Actor, id: int) -> Round:
    if (round := round_by_id(id)) and access_to(actor, round.repository):
        return round
    raise NotFound("unknown_round", f"There is no round {id}.")


def sees_running(actor: Actor, round_id: int) -> bool:
    return Round.objects.filter(
        pk=round_id, state=RoundState.RUNNING, repository__in=visible_repositories(actor)
    ).exists()


def ticket_number(repository: Repository, name: int | str) -> int | None:
    """A number stands for itself. None for a tracker's key that no ticket has."""
    if isinstance(name, int) or (name.isdecimal() and len(name) < 20):
        return int(name)
    texts = TicketText.objects.filter(ticket__repository=repository, reference=clean(name).upper())
    return texts.order_by("id").values_list("ticket__number", flat=True).last()


def find_ticket(repository: Repository, name: int | str) -> Ticket:
    if ticket := repository.tickets.filter(number=ticket_number(repository, name) or 0).first():
        return ticket
    raise NotFound("unknown_ticket", f"{repository.name} has no ticket {name}.")


def find_seat(repository: Repository, key: str) -> Seat:
    """By `review/970` or `review/PLAT-106`. The suffix of any generation that exists is allowed."""
    parts = _SEAT_KEY.fullmatch(key.strip().lower())
    if not parts:
        raise Refusal("bad_seat", f"'{key}' is not a seat. Write the surface and the ticket, such as review/970.")
    seats = Seat.objects.select_related("ticket__repository").filter(ticket__repository=repository)
    number = ticket_number(repository, parts[2]) or 0
    if seat := seats.filter(surface=parts[1], ticket__number=number, generations__number=parts[3] or 1).first():
        return seat
    raise NotFound("unknown_seat", f"{repository.name} has no seat {key}.")


def find_finding(seat: Seat, key: str) -> Finding:
    if finding := seat.findings.filter(key__iexact=clean(key.strip())).first():
        return finding
    raise NotFound("unknown_finding", f"The seat {seat.key} has no finding {key}.")


def active_generation(seat: Seat) -> Generation:
    return seat.generations.latest("number")


def ticket_text(ticket: Ticket) -> TicketText:
    return ticket.texts.order_by("id").last() or TicketText(ticket=ticket)
