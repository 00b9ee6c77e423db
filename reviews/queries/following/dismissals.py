"""Every time that a blocker or a major was waved through, and what came of that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from reviews.access import LEDGER
from reviews.models import Appearance, Audit, DeferralDecision, Disposition, Finding, FollowUp, Resolution, Round
from reviews.models.decisions import STANDS
from reviews.queries.seats.history import artifact_of
from reviews.rules.following.ignoring import IGNORED
from reviews.rules.labels import ROUTES
from reviews.rules.record.phrases import who
from reviews.rules.vocabulary import ActorKind, ResolutionKind, RoundState, Route, Severity

How = Literal["dropped", "lowered", "withdrawn", "ignored", "risk_accepted"]
POLICY = "the policy"
_AT_ONCE = 2_000
_SERIOUS = (Severity.BLOCKER, Severity.MAJOR)
_FIXED, _REFUSED, _CLOSED = "fixed", "refused by the audit", "fixed in "
_ABOUT = {
    "appearance_id": F("id"),
    "key": F("finding__key"),
    "artifact": F("round__artifact"),
    "repository": F("round__repository__name"),
    "surface": F("round__seat__surface"),
    "ticket": F("round__ticket__number"),
    "proposed": F("proposal__route"),
    "proposal_reason": F("proposal__reason"),
}


@dataclass(frozen=True)
class Dismissal:
    finding: int
    appearance: int
    round_id: int
    artifact: int
    name: str  # its repository, seat and id
    title: str
    severity: Severity
    would_block: bool
    how: How
    detail: str
    at: datetime
    by: str
    by_author: bool
    reason: str
    ended_at: datetime | None = None
    ending: str = ""

    def held_at(self, moment: datetime) -> bool:
        """At the time of a merge, which a forge gives in whole seconds by a clock of its own."""
        return self.at <= moment + timedelta(seconds=30) and not (self.ended_at and self.ended_at <= moment)


def dismissals(rounds: QuerySet[Round], dated: Mapping[str, datetime] | None = None) -> list[Dismissal]:
    """Of these rounds' findings, oldest first. `dated` holds lookups on `created_at`, for when they were dismissed."""
    serious = Appearance.objects.current().filter(severity__in=_SERIOUS, trial=False, round__in=rounds)
    found = sorted([*_at_triage(serious, dated or {}), *_afterwards(serious, dated or {})], key=lambda one: one.at)
    ends: dict[int, list[tuple[datetime, str]]] = defaultdict(list)
    ids = sorted({one.finding for one in found})
    for start in range(0, len(ids), _AT_ONCE):
        for finding, at, ending in _endings(ids[start : start + _AT_ONCE]):
            ends[finding].append((at, ending))
    return [_with_end(one, ends[one.finding]) for one in found]


def _at_triage(serious: QuerySet[Appearance], dated: Mapping[str, datetime]) -> Iterator[Dismissal]:
    # A ticket is where a finding out of scope belongs. Anything less, or less than a fix in scope, is a dismissal.
    belongs = Q(disposition__route=Route.TICKET, in_scope=False) & ~Q(proposal__route=Route.FEATURE)
    # Given the routes that it wants, SQLite would start from their index and read the whole history.
    lesser = serious.filter(disposition__isnull=False).exclude(disposition__route=Route.FEATURE)
    lesser = lesser.exclude(belongs).filter(**{f"disposition__{name}": value for name, value in dated.items()})
    before = Appearance.objects.filter(finding=OuterRef("finding"), pk__lt=OuterRef("pk"), severity__in=_SERIOUS)
    kept = Q(proposal__kept=True, proposal__route=F("disposition__route"))
    lesser = lesser.exclude(kept & Exists(before.exclude(round__state=RoundState.VOID)))
    act = {name: F(f"disposition__{name}") for name in ("route", "actor", "actor_kind", "by_author", "reason")}
    for row in _rows(lesser, at=F("disposition__created_at"), **act):
        as_proposed = row["route"] == row["proposed"]
        reason = row["reason"] or (row["proposal_reason"] if as_proposed else "")
        if as_proposed and row["proposal_reason"].startswith(IGNORED):
            entry = row["proposal_reason"].removeprefix(IGNORED)
            yield _dismissal(row, "ignored", "by .review-ledger.toml", f"{entry} {row['reason']}".strip())
        elif row["route"] == Route.DROP:
            yield _dismissal(row, "dropped", "as proposed" * as_proposed, reason)
        else:
            yield _dismissal(row, "lowered", f"to “{ROUTES[row['route']]}”", reason)


def _afterwards(serious: QuerySet[Appearance], dated: Mapping[str, datetime]) -> Iterator[Dismissal]:
    withdrawn = Resolution.objects.filter(STANDS, kind=ResolutionKind.WITHDRAWN, **dated)
    for_good = DeferralDecision.objects.filter(choice=DeferralDecision.Choice.ACCEPT, **dated)
    for_now = FollowUp.objects.filter(kind=FollowUp.Kind.ACCEPT, **dated)
    acts: list[Any] = [*withdrawn, *for_good, *for_now]
    for start in range(0, len(acts), _AT_ONCE):
        some = acts[start : start + _AT_ONCE]
        ids = {act.finding_id for act in some}
        seen = defaultdict(list)
        for row in _rows(serious.filter(finding__in=ids)):
            seen[row["finding"]].append(row)
        for row in _rows(serious.filter(promotions__finding__in=ids), promoted=F("promotions__finding")):
            seen[row["promoted"]].insert(0, row | _promoted_as(row["promoted"]))
        for act in (act for act in some if seen[act.finding_id]):
            own = seen[act.finding_id]
            row = next((row for row in reversed(own) if row["round"] <= act.after_round), own[0])
            said = {"at": act.created_at, "actor": act.actor, "actor_kind": act.actor_kind}
            row = row | said | {"by_author": getattr(act, "by_author", False)}
            if isinstance(act, Resolution):
                yield _dismissal(row, "withdrawn", "", act.reason)
            else:
                until = f"until {act.value}" if isinstance(act, FollowUp) else "for good"
                yield replace(_dismissal(row, "risk_accepted", until, act.reason), would_block=False)


def _promoted_as(pk: int) -> dict[str, Any]:
    """A promoted finding has another ticket's appearance, and a name and a change of its own."""
    finding = Finding.objects.select_related("seat__ticket").get(pk=pk)
    named = {"finding": pk, "key": finding.key, "ticket": finding.seat.ticket.number}
    return named | {"artifact": artifact_of(finding).pk, "proposed": Route.FEATURE}


def _rows(appearances: QuerySet[Appearance], **more: F) -> Any:
    return appearances.order_by("id").values("finding", "round", "title", "severity", "in_scope", **_ABOUT, **more)


def _dismissal(row: dict[str, Any], how: How, detail: str, reason: str) -> Dismissal:
    by = (
        POLICY if row["actor"] == LEDGER.name else who(row["actor"], row["actor_kind"] and ActorKind(row["actor_kind"]))
    )
    return Dismissal(
        finding=row["finding"],
        appearance=row["appearance_id"],
        round_id=row["round"],
        artifact=row["artifact"],
        name=f"{row['repository']} {row['surface']}/{row['ticket']} {row['key']}",
        title=row["title"],
        severity=Severity(row["severity"]),
        would_block=row["in_scope"] or row["proposed"] == Route.FEATURE,
        how=how,
        detail=detail,
        at=row["at"],
        by=by,
        by_author=bool(row["by_author"]),
        reason=reason,
    )


def _endings(findings: list[int]) -> Iterator[tuple[int, datetime, str]]:
    for step in FollowUp.objects.filter(finding__in=findings, kind=FollowUp.Kind.REOPEN):
        yield step.finding_id, step.created_at, f"reopened by {step.actor}"
    promoted = DeferralDecision.objects.filter(finding__in=findings, choice=DeferralDecision.Choice.PROMOTE)
    for choice in promoted.filter(promotion=None):
        yield choice.finding_id, choice.created_at, f"promoted by {choice.actor}"
    again = Disposition.objects.filter(appearance__finding__in=findings, route=Route.FEATURE)
    again = again.exclude(appearance__round__state=RoundState.VOID)
    yield from ((pk, at, "asked for again") for pk, at in again.values_list("appearance__finding", "created_at"))
    audits = Audit.objects.filter(finding__in=findings, accepted__isnull=False, round__state=RoundState.CLOSED)
    for pk, at, accepted in audits.values_list("finding", "created_at", "accepted"):
        yield pk, at, _FIXED if accepted else _REFUSED
    closings = Resolution.objects.filter(STANDS, finding__in=findings, kind=ResolutionKind.ADDRESSED)
    for pk, at, commit in closings.values_list("finding", "created_at", "revision"):
        yield pk, at, f"{_CLOSED}{commit[:10]}"


def _with_end(one: Dismissal, ends: list[tuple[datetime, str]]) -> Dismissal:
    def ends_it(ending: str) -> bool:
        if ending in (_FIXED, _REFUSED):
            # An audit that accepts a withdrawal upholds it, and one that refuses a small fix leaves it small.
            return (ending == _REFUSED) == (one.how == "withdrawn")
        is_ticket = one.how == "risk_accepted" or ROUTES[Route.TICKET] in one.detail
        return is_ticket or not ending.startswith(_CLOSED)

    at, ending = min(((at, ending) for at, ending in ends if at > one.at and ends_it(ending)), default=(None, ""))
    return replace(one, ended_at=at, ending=ending)
