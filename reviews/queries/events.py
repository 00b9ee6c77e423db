"""Events as they are told, in the feed, to webhooks and by email."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from pydantic import Field

from reviews.access import Access, Actor, roles_in
from reviews.config import load_config
from reviews.models import Alert, Assignment, Event, Membership
from reviews.rules.text import counted
from reviews.rules.values import Value
from reviews.rules.vocabulary import AssignmentState, EventKind, Outcome


class AlertNotice(Value):
    title: str
    path: str | None
    line: int | None
    reviewer: str


class Notice(Value):
    id: int
    kind: EventKind
    at: datetime
    repository: str
    round_id: int
    round: int
    seat: str
    head: str
    title: str = Field(description="Of the change.")
    text: str = Field(description="The event in one sentence.")
    url: str | None = Field(description="Its page. Null unless `public_url` is set.")
    outcome: Outcome | None = Field(None, description="Of a verdict.")
    findings: int | None = Field(None, description="In a waiting batch.")
    assignment: int | None = Field(None, description="The one that was opened.")
    account: str | None = Field(None, description="Whose assignment it is.")
    alert: AlertNotice | None = None


def still_to_report() -> QuerySet[Assignment]:
    """Remote reviewers, who could read a page, a channel or their mail, and must not learn what a peer has said."""
    return Assignment.objects.filter(state=AssignmentState.OPEN, round__review_closed=False).exclude(account="")


def visible_events(actor: Actor, repositories: list[int]) -> QuerySet[Event]:
    roles = roles_in(actor, repositories)
    led = [repository for repository, role in roles.items() if role is Access.LEAD]
    reviewing = Exists(still_to_report().filter(round=OuterRef("round"), account=actor.name))
    may_know = ~Q(kind=EventKind.SECURITY_ALERT) | (Q(repository__in=led) & ~reviewing)
    return Event.objects.filter(may_know, repository__in=list(roles))


def leads_with_email(repository_id: int) -> QuerySet[User]:
    leads = Membership.objects.filter(repository=repository_id, role=Access.LEAD).values("user")
    return User.objects.filter(Q(is_superuser=True) | Q(pk__in=leads), is_active=True).exclude(email="")


def to_email(event: Event) -> list[User]:
    """Those for whom something waits: the leads, and for a batch also its author, where they may triage it."""
    is_escalation = event.kind == EventKind.VERDICT and event.data.get("outcome") == Outcome.ESCALATED
    if not (is_escalation or event.kind in (EventKind.SECURITY_ALERT, EventKind.BATCH_WAITING)):
        return []
    people = list(leads_with_email(event.repository_id))
    if event.kind == EventKind.BATCH_WAITING:
        names = {name.casefold() for name in (event.round.opened_by, *event.round.opening.authors)}
        members = Membership.objects.filter(repository=event.repository_id, role=Access.REVIEWER).select_related("user")
        users = [one.user for one in members if one.user.is_active and one.user.email and one.user not in people]
        people += [user for user in users if names & {user.username.casefold(), user.email.casefold()}]
    return people


def notices(events: QuerySet[Event], *, with_alerts: bool = True) -> list[Notice]:
    """Without alerts, a notice says only that there is one."""
    rows = list(events.select_related("repository", "round__generation__seat__ticket", "round__revision"))
    wanted: Iterable[int] = [row.data["alert"] for row in rows if "alert" in row.data and with_alerts]
    alerts = {
        alert.pk: AlertNotice(title=alert.title, path=alert.path or None, line=alert.line, reviewer=alert.reviewer)
        for alert in Alert.objects.filter(pk__in=wanted)
    }
    public = load_config().public_url
    return [_notice(row, alerts.get(row.data.get("alert")), public) for row in rows]


def _notice(event: Event, alert: AlertNotice | None, public: str) -> Notice:
    round, kind = event.round, EventKind(event.kind)
    where = f"{event.repository.name} {round.generation.key}, round {round.number}"
    return Notice(
        **event.data | {"alert": alert},
        id=event.pk,
        kind=kind,
        at=event.created_at,
        repository=event.repository.name,
        round_id=round.pk,
        round=round.number,
        seat=round.generation.key,
        head=round.revision.head,
        title=round.title,
        text=f"{where}: {_what(kind, event.data, alert)}",
        url=public + reverse("round", args=[round.pk]) if public else None,
    )


def _what(kind: EventKind, data: dict[str, Any], alert: AlertNotice | None) -> str:
    match kind:
        case EventKind.ASSIGNMENT_OPENED:
            return f"{data['account']} has an assignment."
        case EventKind.BATCH_WAITING:
            return f"a batch of {counted(data['findings'], 'finding')} is waiting for triage."
        case EventKind.VERDICT:
            return f"{data['outcome'].replace('_', ' ')}."
        case EventKind.SECURITY_ALERT if alert:
            place = ":".join(str(part) for part in (alert.path, alert.line) if part)
            return f"security blocker{f' at {place}' if place else ''}: {alert.title}"
        case EventKind.SECURITY_ALERT:
            return "a security alert needs a lead."
        case EventKind.OVERRIDE:
            return "a lead overrode the verdict."
    return f"{kind.removeprefix('round_')}."
