"""Work items and the deferred list: what findings leave to be done."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from reviews.models import (
    Appearance,
    Audit,
    DeferralDecision,
    Disposition,
    FollowUp,
    Repository,
    Resolution,
    Round,
    Ticket,
    WorkItem,
    WorkItemMark,
)
from reviews.models.decisions import STANDS
from reviews.models.rounds import LIVE_STATES
from reviews.queries.seats.history import standings
from reviews.rules.vocabulary import ResolutionKind, RoundState, Route, Status

_STATES = {Status.CLAIMED: "resolved", Status.ACCEPTED: "done", Status.SETTLED: "withdrawn", Status.ROUTED: "withdrawn"}


@dataclass(frozen=True)
class Work:
    item: WorkItem
    state: str  # open, under_way, blocked, waived, resolved, done, withdrawn or void
    reason: str = ""  # why it is blocked or waived

    @property
    def is_unresolved(self) -> bool:
        return self.state in ("open", "under_way", "blocked", "waived")


def work_of(ticket: Ticket) -> list[Work]:
    return with_states(list(ticket.work_items.select_related("finding__seat__ticket", "round").order_by("number")))


def with_states(items: list[WorkItem]) -> list[Work]:
    if not items:
        return []
    rounds = Round.objects.filter(ticket__in={item.ticket_id for item in items})
    finished = rounds.exclude(state__in=[*LIVE_STATES, RoundState.VOID])
    ids = [item.pk for item in items]
    stands = standings(finished, Q(finding__work_item__gte=min(ids), finding__work_item__lte=max(ids)))
    rows = WorkItemMark.objects.filter(work_item__ticket__in={item.ticket_id for item in items}).order_by("id")
    marks = {item: (kind, reason) for item, kind, reason in rows.values_list("work_item", "kind", "reason")}

    def work(item: WorkItem) -> Work:
        if item.finding_id not in stands:
            return Work(item, "void" if item.round.state == RoundState.VOID else "open")
        ended = _STATES.get(stands[item.finding_id][0].status)
        return Work(item, ended) if ended else Work(item, *marks.get(item.pk, ("open", "")))

    return [work(item) for item in items]


def deferred(repositories: QuerySet[Repository] | list[Repository] | list[int]) -> QuerySet[Appearance]:
    """The open entries: findings whose last disposition is defer, and that nobody has decided or fixed since."""
    decided = Appearance.objects.current().filter(round__state=RoundState.CLOSED, disposition__isnull=False)
    same = {"finding": OuterRef("finding")}
    closing = [DeferralDecision.Choice.PROMOTE, DeferralDecision.Choice.ACCEPT]
    return (
        decided.filter(round__repository__in=repositories, disposition__route=Route.DEFER)
        .exclude(Exists(decided.filter(id__gt=OuterRef("id"), **same)))
        .exclude(Exists(DeferralDecision.objects.filter(choice__in=closing, **same)))
        .exclude(Exists(FollowUp.objects.filter(kind=FollowUp.Kind.REOPEN, after_round__gte=OuterRef("round"), **same)))
        .exclude(Exists(Resolution.objects.filter(STANDS, kind=ResolutionKind.WITHDRAWN, **same)))
        .exclude(
            Exists(
                Audit.objects.filter(accepted=True, round__gt=OuterRef("round"), round__state=RoundState.CLOSED, **same)
            )
        )
        .order_by("id")
    )


def deferring(repositories: QuerySet[Repository] | list[Repository] | list[int]) -> QuerySet[Disposition]:
    """The dispositions of the open entries, oldest first. Their index gives a page without sorting the whole list."""
    # Not EXISTS, which PostgreSQL turns into a join and works out for every entry before it takes a page.
    entry = Subquery(deferred(repositories).filter(pk=OuterRef("appearance")).order_by().values("pk"))
    return Disposition.objects.alias(entry=entry).filter(entry__isnull=False, route=Route.DEFER).order_by("id")
