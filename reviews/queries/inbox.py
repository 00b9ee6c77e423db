"""What waits for one person, across repositories."""

from datetime import date
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When

from reviews.access import Access, Actor, visible_repositories
from reviews.models import Alert, Artifact, Assignment, Replacement, Repository, Round, Source
from reviews.queries.following.courses import Tracked, once_each, tracked
from reviews.queries.following.people import owned_by, written_by
from reviews.queries.rounds.assignments import own_assignments
from reviews.queries.rounds.lists import rounds_in
from reviews.rules.vocabulary import AssignmentState, Outcome, RoundState


def repositories_with(actor: Actor, needed: Access) -> QuerySet[Repository]:
    visible = visible_repositories(actor)
    roles = [role for role in Access if role.includes(needed)]
    return visible if actor.is_admin else visible.filter(memberships__user=actor.user_id, memberships__role__in=roles)


def visible_alerts(actor: Actor) -> QuerySet[Alert]:
    """An alert quotes a report, so until the review stage closes it is for leads who have no report to make."""
    own = Assignment.objects.filter(round=OuterRef("round"), account=actor.name, state=AssignmentState.OPEN)
    alerts = Alert.objects.filter(_alert_in(visible_repositories(actor)))
    led = _alert_in(repositories_with(actor, Access.LEAD))
    return alerts.filter(Q(round__review_closed=True) | (led & ~Exists(own))).order_by("-id")


def _alert_in(repositories: QuerySet[Repository]) -> Exists:
    """As a plain filter, SQLite would walk every round of these repositories to find their few alerts."""
    return Exists(repositories.filter(pk=OuterRef("round__repository")))


def open_alerts(actor: Actor) -> QuerySet[Alert]:
    """Those that no audit accepted and no person settled."""
    alerts = visible_alerts(actor).filter(_alert_in(repositories_with(actor, Access.REVIEWER)), is_open=True)
    return with_findings(
        alerts.exclude(round__state=RoundState.VOID).select_related("round__repository", "seat__ticket")
    )


def with_findings(alerts: QuerySet[Alert]) -> QuerySet[Any]:
    """Each has `finding_id`, once its report is joined."""
    joined = Source.objects.filter(observation=OuterRef("observation"), appearance__supersession=None).order_by("-id")
    return alerts.annotate(finding_id=joined.values("appearance__finding")[:1])


def open_assignments(actor: Actor) -> QuerySet[Assignment]:
    return own_assignments(actor).filter(state=AssignmentState.OPEN).order_by("deadline", "id")


def waiting_rounds(actor: Actor, *, mine: bool = False) -> dict[str, QuerySet[Round]]:
    """With `mine`, only what they must decide, and the changes that they wrote."""

    def where(needed: Access) -> QuerySet[Any]:
        return rounds_in(repositories_with(actor, needed)).order_by("-id")

    last_word = Q(state=RoundState.CLOSED, followed=False, artifact__state=Artifact.State.OPEN)
    last_word &= ~Exists(Replacement.objects.filter(old=OuterRef("artifact"))) & _usually(Q(override_id=None))
    undecided = Q(outcome__in=[Outcome.ESCALATED, Outcome.COMMENTED]) & _usually(Q(artifact__head=F("revision__head")))
    waiting = {
        "batches": where(Access.REVIEWER).filter(state=RoundState.TRIAGE),
        "escalations": where(Access.REVIEWER).filter(last_word, undecided),
        "running": where(Access.VIEWER).filter(state=RoundState.RUNNING),
        "requested": where(Access.VIEWER).filter(last_word, outcome=Outcome.CHANGES_REQUESTED),
    }
    if not mine:
        return waiting
    wrote = written_by([actor.name, *actor.aliases])
    # A reviewer can triage any batch, and only a lead can end an escalation.
    led = Exists(repositories_with(actor, Access.LEAD).filter(pk=OuterRef("repository")))
    own = {"batches": Q(), "escalations": wrote | led, "running": wrote, "requested": wrote}
    return {name: rounds.filter(own[name]) for name, rounds in waiting.items()}


def owned_findings(actor: Actor) -> list[Tracked]:
    """The open ones, each issue once, and the soonest due first."""
    owned = owned_by(actor.name).filter(round__repository__in=visible_repositories(actor))
    issues = once_each(tracked(list(owned.values_list("pk", flat=True))).values())
    still_open = [first for first, *_ in issues if first.now.course.is_open]
    return sorted(still_open, key=lambda one: (one.now.due or date.max, one.severity.rank, one.pk))


def _usually(condition: Q) -> Q:
    """Hidden from PostgreSQL, which would take it for rare, and so read and sort a whole history for one page."""
    return Q(Case(When(condition, then=True), default=False))
