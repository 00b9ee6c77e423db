"""Findings as they stand today, with their owners and dates, in a constant number of queries for each thousand."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from typing import Any

from django.db.models import Max, Q
from django.utils import timezone

from reviews.models import Appearance, Artifact, DeferralDecision, Finding, FollowUp, GitHubDelivery, Resolution
from reviews.models.decisions import STANDS
from reviews.queries.ids import written_out
from reviews.queries.search import present_standings
from reviews.rules.deciding.status import Standing
from reviews.rules.following.course import Acceptance, Course, Followed, course_of, followed
from reviews.rules.vocabulary import ResolutionKind, Route, Severity

_AT_ONCE = 1_000
_ABOUT = ("id", "same_as", "key", "created_at", "seat__surface", "seat__ticket__number")
_REPOSITORY = ("seat__ticket__repository__name", "seat__ticket__repository__due_days")
_SEEN = ("id", "finding", "round", "title", "severity", "created_at", "revision__head")
_ARTIFACT = ("round__artifact__state", "round__artifact__replacement")


@dataclass(frozen=True)
class Tracked:
    pk: int
    first: int  # the same for one issue on several tickets
    repository: str
    seat: str
    key: str
    round_id: int
    title: str
    severity: Severity
    raised: date  # on any ticket
    blocks: bool  # a change that is still open has to fix it
    merged: bool  # its change
    now: Followed


def tracked(findings: Collection[int], zone: tzinfo | None = None) -> dict[int, Tracked]:
    """A finding that no finished round has is left out."""
    ids, found = sorted(findings), dict[int, Tracked]()
    for start in range(0, len(ids), _AT_ONCE):
        some = ids[start : start + _AT_ONCE]
        families = _Families(some, zone or timezone.get_current_timezone())
        found |= {pk: families.track(pk) for pk in some if pk in families.stands}
    return found


def followed_now(findings: Collection[int]) -> dict[int, Followed]:
    known = tracked(findings)
    return {pk: known[pk].now if pk in known else Followed(course=Course.UNDECIDED) for pk in findings}


def once_each(findings: Iterable[Tracked]) -> list[list[Tracked]]:
    """Grouped by issue. The one that speaks for a group comes first: an open one, the most severe, the oldest."""
    issues = defaultdict(list)
    for one in sorted(findings, key=lambda one: (not one.now.course.is_open, one.severity.rank, one.pk)):
        issues[one.first].append(one)
    return list(issues.values())


class _Families:
    """These findings, and all that are the same on other tickets."""

    def __init__(self, ids: list[int], zone: tzinfo) -> None:
        self.zone, self.today = zone, timezone.localdate(timezone=zone)
        own = Finding.objects.filter(pk__in=written_out(ids)).values_list("pk", "same_as")
        firsts = written_out({first or pk for pk, first in own})
        members = Finding.objects.filter(Q(pk__in=firsts) | Q(same_as__in=firsts))
        self.about = {row["id"]: row for row in members.values(*_ABOUT, *_REPOSITORY)}
        everybody = written_out(self.about)
        self.stands = present_standings(self.about)
        last = Appearance.objects.filter(pk__in=written_out(last for _, last in self.stands.values()))
        self.seen = {row["id"]: row for row in last.values(*_SEEN, *_ARTIFACT)}
        self.steps: dict[int, list[FollowUp]] = defaultdict(list)
        for step in FollowUp.objects.filter(finding__in=everybody).exclude(kind=FollowUp.Kind.NOTE).order_by("id"):
            self.steps[self._first(step.finding_id)].append(step)
        ended = Q(choice=DeferralDecision.Choice.ACCEPT) | Q(promotion__isnull=False)
        self.choices = dict(
            DeferralDecision.objects.filter(ended, finding__in=everybody).values_list("finding", "choice")
        )
        filed = GitHubDelivery.objects.filter(kind=GitHubDelivery.Kind.ISSUE)
        ordered = [str(pk) for pk in members.filter(filing__isnull=False).values_list("pk", flat=True)]
        links = filed.filter(subject__in=ordered).exclude(url="").values_list("subject", "url")
        self.filed = {self._first(int(pk)): url for pk, url in links}
        closed = [pk for pk, (now, _) in self.stands.items() if now.disposition is Route.TICKET and now.resolution]
        fixes = Resolution.objects.filter(STANDS, finding__in=closed, kind=ResolutionKind.ADDRESSED)
        times = fixes.values_list("finding").annotate(at=Max("created_at")).order_by("at")
        self.fixed_at: dict[int, datetime] = {self._first(pk): at for pk, at in times}

    def track(self, pk: int) -> Tracked:
        (now, last), about, first = self.stands[pk], self.about[pk], self._first(pk)
        seen, steps = self.seen[last], self.steps[first]
        severity, course = Severity(seen["severity"]), self._course(pk, now, seen)
        merged = self._change(pk, seen) == Artifact.State.MERGED
        blocks = course.is_open and bool(now.disposition and now.disposition.audited) and not merged
        said = {"link": self.filed.get(first, "")} | {step.kind: step.value for step in steps}
        raised = self.about[first]["created_at"].astimezone(self.zone).date()
        days = (about["seat__ticket__repository__due_days"] or {}).get(severity)
        acceptance = None if blocks else self._acceptance(steps, severity)
        return Tracked(
            pk=pk,
            first=first,
            repository=about["seat__ticket__repository__name"],
            seat=f"{about['seat__surface']}/{about['seat__ticket__number']}",
            key=about["key"],
            round_id=seen["round"],
            title=seen["title"],
            severity=severity,
            raised=raised,
            blocks=blocks,
            merged=merged,
            now=followed(course, said, acceptance, raised, days, self.today),
        )

    def _first(self, pk: int) -> int:
        return int(self.about[pk]["same_as"] or pk)

    def _change(self, pk: int, seen: dict[str, Any]) -> str:
        """The state of the change that owes it. A promoted finding is owed by whatever its ticket brings next."""
        goes_on = seen["finding"] != pk or seen["round__artifact__replacement"]
        return str(Artifact.State.OPEN if goes_on else seen["round__artifact__state"])

    def _course(self, pk: int, now: Standing, seen: dict[str, Any]) -> Course:
        course, first = course_of(now), self._first(pk)
        if course is Course.DEFERRED and pk in self.choices:
            return Course.DISMISSED if self.choices[pk] == DeferralDecision.Choice.ACCEPT else Course.PROMOTED
        if now.is_ticket and (fixed := self.fixed_at.get(first)):
            # One commit closes it on every ticket, unless it was seen or reopened afterwards.
            reopened = [step.created_at for step in self.steps[first] if step.kind == FollowUp.Kind.REOPEN]
            return Course.FIXED if fixed >= max([seen["created_at"], *reopened]) else course
        owed = course.is_open and now.disposition and now.disposition.audited
        if owed and self._change(pk, seen) == Artifact.State.MERGED and (claim := now.resolution):
            # No round is left to audit it, so a person's word closes it, as it does a ticket.
            named = claim.kind is ResolutionKind.ADDRESSED and claim.revision != seen["revision__head"]
            return Course.FIXED if named and not claim.by_bot else course
        return Course.ABANDONED if owed and self._change(pk, seen) == Artifact.State.CLOSED else course

    def _acceptance(self, steps: list[FollowUp], severity: Severity) -> Acceptance | None:
        """It does not reach a graver sighting of the same issue."""
        step = next((one for one in reversed(steps) if one.kind in (FollowUp.Kind.ACCEPT, FollowUp.Kind.REOPEN)), None)
        if step is None or step.kind == FollowUp.Kind.REOPEN or step.finding_id not in self.stands:
            return None
        if severity.rank < Severity(self.seen[self.stands[step.finding_id][1]]["severity"]).rank:
            return None
        return Acceptance(until=date.fromisoformat(step.value), by=step.actor, reason=step.reason)
