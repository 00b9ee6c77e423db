"""What people do about a finding after its round: notes, owners and dates, accepting its risk, and reopening it."""

from datetime import date

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.decisions.authorship import refuse_author, wrote
from reviews.actions.forge import forge
from reviews.actions.journal import Journal, on_ticket, required_reason
from reviews.actions.pipeline.alerts import update_alerts
from reviews.actions.pipeline.cancel import cancel
from reviews.actions.pipeline.closing import add_work_items
from reviews.errors import Conflict, Refusal
from reviews.models import Appearance, Artifact, Finding, FollowUp, Round, WorkItem, WorkItemMark
from reviews.models.rounds import LIVE_STATES
from reviews.queries.findings import finding_records
from reviews.queries.following.courses import Tracked, tracked
from reviews.queries.following.people import account_named
from reviews.queries.search import last_appearance, present_standings
from reviews.queries.seats.history import artifact_of, lineage, newest_round_id, newest_round_on
from reviews.rules.deciding.status import Standing
from reviews.rules.following.course import Course, undismissed
from reviews.rules.text import clean, shorten
from reviews.rules.vocabulary import RoundState, Route, Severity, Status
from reviews.secrets.masking import mask

Kind = FollowUp.Kind
_LONGEST_NOTE = 10_000


def add_note(actor: Actor, finding: Finding, text: str) -> None:
    require(actor, finding.seat.ticket.repository, Access.REVIEWER, person=True)
    if not 0 < len(text := clean(text.strip())) <= _LONGEST_NOTE:
        raise Refusal("bad_note", f"A note has from 1 to {_LONGEST_NOTE:,} characters.")
    with on_ticket(finding.seat.ticket, actor, "add_note") as journal:
        _add(journal, finding, Kind.NOTE, "", text)


def follow_up(
    actor: Actor,
    finding: Finding,
    *,
    owner: str | None = None,
    due: str | None = None,
    link: str | None = None,
    accept_until: str | None = None,
    reason: str = "",
) -> None:
    """What is None stays as it was, and an empty owner, date or link takes it away. Only a lead accepts a risk."""
    needed = Access.REVIEWER if accept_until is None else Access.LEAD
    require(actor, finding.seat.ticket.repository, needed, person=True)
    given = {
        Kind.OWNER: owner and _owner(clean(owner.strip())),
        Kind.DUE: due and str(_day(due, "due date")),
        Kind.LINK: link and _link(link.strip()),
    }
    reason = clean(reason.strip())
    with on_ticket(finding.seat.ticket, actor, "follow_up") as journal:
        now = _tracked(finding)
        for kind, value in given.items():
            if value is not None:
                _add(journal, finding, kind, value, "" if accept_until else reason)
        if accept_until is not None:
            _accept(journal, finding, now, _day(accept_until, "end of an acceptance"), reason)


def reopen_finding(actor: Actor, finding: Finding, reason: str) -> tuple[Route, list[Round]]:
    """Gives its new disposition, and the rounds whose verdicts went stale."""
    require(actor, finding.seat.ticket.repository, Access.LEAD, person=True)
    reason = required_reason(reason, "Reopening a finding")
    with on_ticket(finding.seat.ticket, actor, "reopen_finding") as journal:
        state, (now, last) = _tracked(finding), present_standings([finding.pk])[finding.pk]
        route = reopens_as(state, now, last)
        if route is None:
            raise Conflict(
                "not_dismissed", f"{finding.key} has no dismissal to take back: {state.now.in_words.lower()}."
            )
        artifact, undermined = artifact_of(finding), []
        if route is Route.FEATURE:
            rounds = finding.seat.rounds.filter(artifact__in=lineage(artifact)).order_by("id")
            for live in rounds.filter(state__in=LIVE_STATES):
                cancel(journal, live, f"{finding.key} was reopened. Review the change again.")
            relying = {"pk__gte": _first_to_rely(finding, now), "state": RoundState.CLOSED, "undermined_at": None}
            undermined = list(rounds.filter(**relying))
            journal.change_all(undermined, undermined_at=timezone.now())
            for round in undermined[-1:]:
                forge().publish(round)
            if artifact.state == Artifact.State.MERGED:
                route = Route.TICKET  # no round is left to ask for it
            else:
                _owe(journal, finding, state)
        _add(journal, finding, Kind.REOPEN, route, reason)
        update_alerts(finding.seat_id)
    return route, undermined


def reopens_as(state: Tracked, now: Standing, last: int) -> Route | None:
    """None if there is nothing to take back. `now` and `last` are its standing and its last appearance."""
    course = state.now.course
    unaudited = now.disposition is Route.TICKET or now.status is Status.CLAIMED
    if course is Course.RISK_ACCEPTED or (course is Course.FIXED and unaudited):
        return Route.TICKET
    if not (course.is_open or course is Course.DISMISSED) or (state.merged and now.is_ticket):
        return None
    route = undismissed(finding_records(Appearance.objects.filter(pk=last))[last], now)
    return None if course.is_open and now.disposition in (route, Route.FEATURE) else route


def _first_to_rely(finding: Finding, now: Standing) -> int:
    """The id from which rounds were decided without it."""
    if now.resolution and now.disposition is Route.FEATURE:
        return finding.resolutions.latest("id").after_round + 1
    blocking = finding.appearances.filter(disposition__route=Route.FEATURE).order_by("round").last()
    return blocking.round_id + 1 if blocking else finding.round_id


def _owe(journal: Journal, finding: Finding, state: Tracked) -> None:
    if item := WorkItem.objects.filter(finding=finding).first():
        journal.add(WorkItemMark(work_item=item, kind=WorkItemMark.Kind.OPEN, actor=journal.actor.name))
    else:
        add_work_items(journal, last_appearance(finding).round, [(finding.pk, state.title, "")])


def _accept(journal: Journal, finding: Finding, state: Tracked, until: date, reason: str) -> None:
    reason = required_reason(reason, "Accepting a risk")
    if until < timezone.localdate():
        raise Refusal("bad_date", f"An acceptance cannot end in the past, as {until} is.")
    if state.blocks:
        remedy = "Fix it, withdraw it, or override the verdict."
        raise Conflict("still_owed", f"{finding.key} is owed by a change that is still open. {remedy}")
    if not (state.now.course.is_open or state.now.course is Course.RISK_ACCEPTED):
        raise Conflict("not_open", f"{finding.key} has no open risk to accept: {state.now.in_words.lower()}.")
    if state.severity is Severity.BLOCKER:
        refuse_author(journal.actor, newest_round_on(finding), f"accept the risk of the blocker {finding.key}")
    _add(journal, finding, Kind.ACCEPT, str(until), reason)


def _tracked(finding: Finding) -> Tracked:
    if state := tracked([finding.pk]).get(finding.pk):
        return state
    raise Conflict("not_decided", f"{finding.key} cannot be followed up: its round is still open, or void.")


def _add(journal: Journal, finding: Finding, kind: Kind, value: str, reason: str) -> None:
    step = FollowUp(finding=finding, kind=kind, value=value, reason=reason, actor=journal.actor.name)
    step.by_author, step.after_round = wrote(journal.actor, newest_round_on(finding)), newest_round_id(finding.seat_id)
    step.after_resolution = finding.resolutions.order_by("-id").values_list("id", flat=True).first() or 0
    journal.add(step)


def _owner(name: str) -> str:
    """An account's own name, where it is one. A team or somebody outside the ledger can own a finding too."""
    if len(name) > 150 or "\n" in name:
        raise Refusal("bad_owner", "An owner's name is one line of at most 150 characters.")
    user = account_named(name) if name else None
    if user and Actor.of(user).is_bot:
        raise Refusal("bad_owner", f"{user.username} is a bot. A finding's owner is a person or a team.")
    return user.username if user else name


def _day(text: str, what: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        day = date.min
    if not 1970 <= day.year < 3000:
        raise Refusal("bad_date", f"'{shorten(text, 40)}' is no {what}. Write a date such as 2027-03-31.")
    return day


def _link(url: str) -> str:
    try:
        # A tracker on the company's network often has a host name without a dot.
        URLValidator(schemes=["http", "https"], regex=r"^https?://[^\s/@]+(/\S*)?\Z")(url)
    except ValidationError:
        raise Refusal("bad_link", f"'{shorten(url, 80)}' is not an http or https address without a password.") from None
    if mask(url) != url:
        raise Refusal("bad_link", "That address holds a secret, which the record would keep for good.")
    return clean(url)
