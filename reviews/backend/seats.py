"""Seats, their findings and their tickets. `repo` is what `--repo` was given, and `seat` a key such as review/970."""

from typing import Any

from reviews.access import Actor
from reviews.actions.decisions import deferrals, follow_ups, resolutions
from reviews.actions.decisions.seats import retire_seat, vacate_seat
from reviews.actions.pipeline.artifacts import replace_artifact
from reviews.actions.tickets import save_ticket
from reviews.backend.lookup import chosen_repository, chosen_round, decider
from reviews.backend.shapes import DeferredEntry, Origin, TicketOverview
from reviews.errors import NotFound
from reviews.models import Artifact, DeferralDecision, Seat, WorkItem, WorkItemMark
from reviews.queries.following import repeated_drops
from reviews.queries.following.courses import followed_now
from reviews.queries.following.story import story_of
from reviews.queries.lookup import active_generation, find_finding, find_seat, find_ticket, ticket_text
from reviews.queries.search import present_standings
from reviews.queries.seats import work
from reviews.queries.seats.dossier import dossier as read_dossier
from reviews.rules.changes.criteria import TicketKey
from reviews.rules.following.course import Course
from reviews.rules.record.record import WorkItemRecord
from reviews.rules.text import listed
from reviews.rules.vocabulary import ArtifactKind, ResolutionKind


def dossier(repo: str | None, seat: str) -> dict[str, Any]:
    return read_dossier(find_seat(chosen_repository(repo), seat)).model_dump(mode="json")


def retire(repo: str | None, seat: str, reason: str) -> str:
    """Gives the successor's key."""
    return retire_seat(*_deciding(repo, seat), reason).key


def vacate(repo: str | None, seat: str, reason: str) -> str:
    actor, found = _deciding(repo, seat)
    vacate_seat(actor, found, reason)
    return found.key


def replace(repo: str | None, seat: str, old: str, new: str, reason: str) -> None:
    actor, found = _deciding(repo, seat)
    replace_artifact(actor, _artifact(found, old), _artifact(found, new), reason)


def origin(repo: str | None, seat: str, finding: str) -> Origin:
    found = find_finding(find_seat(chosen_repository(repo), seat), finding)
    round, artifact = found.round, found.round.artifact
    return Origin(found.key, ArtifactKind(artifact.kind), artifact.name, round.revision.head, round.repository.git_dir)


def resolve(
    repo: str | None, seat: str, finding: str, kind: ResolutionKind, *, revision: str, reason: str, text: str | None
) -> tuple[str, str]:
    """Gives the revision on record, and the finding's Course."""
    actor, found = _deciding(repo, seat)
    resolution = resolutions.resolve_finding(
        actor, find_finding(found, finding), kind, revision=revision, reason=reason, text=text
    )
    standing, _ = present_standings([pk := resolution.finding_id])[pk]
    course = followed_now([pk])[pk].course
    return resolution.revision, str(Course.TICKETED if standing.is_ticket else course)


def deferred(repo: str | None) -> tuple[str, list[DeferredEntry]]:
    """The repository's name, and its open entries."""
    repository = chosen_repository(repo)
    entries = work.deferred([repository]).select_related("finding__seat__ticket")
    return repository.name, [
        DeferredEntry(one.finding.seat.key, one.finding.key, one.severity, one.created_at, one.title) for one in entries
    ]


def decide_deferred(
    repo: str | None, seat: str, finding: str, choice: str, reason: str, ticket: int | TicketKey | None = None
) -> tuple[str, str]:
    """Gives the seat and the id that it goes on under."""
    actor, found = _deciding(repo, seat)
    entry = find_finding(found, finding)
    goes_on = deferrals.decide_deferred(actor, entry, DeferralDecision.Choice(choice), reason, ticket=ticket)
    return goes_on.seat.key, goes_on.key


def finding(repo: str | None, seat: str, finding: str) -> dict[str, Any]:
    """A FindingStory, as JSON."""
    return story_of(find_finding(find_seat(chosen_repository(repo), seat), finding)).model_dump(mode="json")


def follow_up(repo: str | None, seat: str, finding: str, given: dict[str, str], reason: str) -> None:
    """`given` holds any of owner, due, link and accept_until."""
    actor, found = _deciding(repo, seat)
    said = {name: given.get(name) for name in ("owner", "due", "link", "accept_until")}
    follow_ups.follow_up(actor, find_finding(found, finding), **said, reason=reason)


def note(repo: str | None, seat: str, finding: str, text: str) -> str:
    """Gives the finding's id."""
    actor, found = _deciding(repo, seat)
    follow_ups.add_note(actor, noted := find_finding(found, finding), text)
    return noted.key


def reopen(repo: str | None, seat: str, finding: str, reason: str) -> tuple[str, str, list[int]]:
    """Gives its id, its new disposition, and the ids of the rounds that went stale."""
    actor, found = _deciding(repo, seat)
    route, stale = follow_ups.reopen_finding(actor, reopened := find_finding(found, finding), reason)
    return reopened.key, str(route), [round.pk for round in stale]


def ignore_offers(round: int) -> list[tuple[str, int, str]]:
    """For each rule that people keep dropping: its name, how often, and the lines that would ignore it."""
    return [(one.rule, one.drops, one.lines) for one in repeated_drops.ignore_offers(chosen_round(round))]


def ticket(repo: str | None, number: int | TicketKey) -> TicketOverview:
    ticket = find_ticket(chosen_repository(repo), number)
    text, seats = ticket_text(ticket), [active_generation(seat).key for seat in ticket.seats.all()]
    items = [(_in_record(one.item), ": ".join(filter(None, [one.state, one.reason]))) for one in work.work_of(ticket)]
    return TicketOverview(text.reference, text.title, text.criteria, seats, items)


def _in_record(item: WorkItem) -> WorkItemRecord:
    origin = {"finding": item.finding.key, "round": item.round.number, "parent": item.parent}
    return WorkItemRecord.model_validate({"number": item.number, "title": item.title} | origin)


def save(
    repo: str | None,
    number: int | TicketKey,
    *,
    title: str | None,
    reference: str | None,
    body: str | None,
    criteria: list[str] | None,
) -> None:
    """What is None stays as it was."""
    repository = chosen_repository(repo)
    save_ticket(decider(repository), repository, number, title=title, reference=reference, body=body, criteria=criteria)


def mark_work_item(repo: str | None, ticket: int | TicketKey, number: int, mark: str, reason: str) -> None:
    repository = chosen_repository(repo)
    if (item := find_ticket(repository, ticket).work_items.filter(number=number).first()) is None:
        raise NotFound("unknown_work_item", f"Ticket {ticket} has no work item {number}.")
    resolutions.mark_work_item(decider(repository), item, WorkItemMark.Kind(mark), reason)


def _deciding(repo: str | None, key: str) -> tuple[Actor, Seat]:
    repository = chosen_repository(repo)
    return decider(repository), find_seat(repository, key)


def _artifact(seat: Seat, name: str) -> Artifact:
    known = {artifact.name: artifact for artifact in seat.artifacts.all()}
    if name not in known:
        raise NotFound("unknown_artifact", f"{seat.key} has not reviewed '{name}'. It has {listed(list(known), 25)}.")
    return known[name]
