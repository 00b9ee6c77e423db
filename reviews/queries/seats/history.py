"""What a seat's earlier rounds found, and what became of it."""

from collections import defaultdict
from dataclasses import dataclass, replace

from django.db.models import Q, QuerySet

from reviews.models import (
    Appearance,
    Artifact,
    Assignment,
    Audit,
    DeferralDecision,
    Finding,
    FollowUp,
    Promotion,
    Replacement,
    Resolution,
    Round,
    Seat,
)
from reviews.queries.findings import finding_records
from reviews.rules.deciding.status import (
    Audited,
    Happening,
    Promoted,
    Raised,
    Reopened,
    Standing,
    before_closing,
    never_blocked,
    standing,
)
from reviews.rules.policy.policy import Policy
from reviews.rules.record.packet import ResolutionClaim
from reviews.rules.record.record import FindingRecord
from reviews.rules.vocabulary import IMPORTED, ActorKind, Integrity, ResolutionKind, RoundState, Route, Status

# Within a round a finding is raised, then audited. What people do afterwards comes last.
_RAISED, _AUDITED, _AFTERWARDS = range(3)


@dataclass(frozen=True)
class Known:
    """A finding as it was last seen, and where it stands."""

    pk: int
    last: FindingRecord
    standing: Standing
    round_id: int
    revision_id: int
    blocked: bool = False  # a verdict asked for it. One that was given elsewhere is taken to have

    @property
    def is_owed(self) -> bool:
        is_open = self.standing.status in (Status.OPEN, Status.CLAIMED)
        return self.blocked and is_open and self.standing.disposition is Route.FEATURE


def lineage(artifact: Artifact) -> list[int]:
    """The artifact and all that it replaced."""
    replaced = defaultdict(list)
    for old, new in Replacement.objects.filter(new__seat=artifact.seat_id).values_list("old", "new"):
        replaced[new].append(old)
    ids = [artifact.pk]
    for known in ids:
        ids.extend(old for old in replaced[known] if old not in ids)
    return ids


def artifact_of(finding: Finding) -> Artifact:
    """The one that answers for it now. A promoted finding's is its ticket's newest, once there is one."""
    promoted = finding.round.seat_id != finding.seat_id
    artifact = (promoted and finding.seat.artifacts.order_by("id").last()) or finding.round.artifact
    while replacement := getattr(artifact, "replacement", None):
        artifact = replacement.new
    return artifact


def newest_round_on(finding: Finding) -> Round:
    """Whose authors are taken to have written the change that the finding is about."""
    return artifact_of(finding).rounds.order_by("id").last() or finding.round


def finished_rounds(seat: Seat | int) -> QuerySet[Round]:
    """Those whose findings the seat remembers. A cancelled round's are carried; a void round's are not."""
    return Round.objects.filter(seat=seat, state__in=[RoundState.CLOSED, RoundState.CANCELLED])


def counting(rounds: QuerySet[Round]) -> list[Round]:
    """The rounds that count, oldest first, each as the last retry of it that ran."""
    ran = rounds.exclude(state__in=[RoundState.VOID, RoundState.CANCELLED]).exclude(integrity=Integrity.NOT_RUN)
    return list({round.root_id: round for round in ran.select_related("revision").order_by("id")}.values())


def standings(
    rounds: QuerySet[Round], findings: Q | None = None, *, seat: int | None = None
) -> dict[int, tuple[Standing, int]]:
    """For each finding of these rounds, where it stands and the id of its last appearance.

    Those that were promoted onto the rounds' seats are among them. `seat` names one that may have no round yet.
    """
    appearances = Appearance.objects.current().filter(findings or Q(), round__in=rounds)
    timeline: dict[int, list[tuple[tuple[int, int, float], Happening]]] = defaultdict(list)
    onto = findings or (Q(finding__seat=seat) if seat else Q(finding__seat__in=rounds.values("seat")))
    last = dict(Promotion.objects.filter(onto).values_list("finding", "appearance"))
    promoted = list(last)
    for finding in promoted:
        timeline[finding].append(((0, _RAISED, 0), Promoted()))
    decision = ("disposition__route", "disposition__by_person", "disposition__actor_kind")
    proposal = ("proposal__kept", "proposal__contested", "finding__work_item")
    rows = appearances.order_by("round", "id").values_list("id", "finding", "round", *decision, *proposal)
    for pk, finding, round, route, by_person, kind, kept, contested, work_item in rows:
        by_person = by_person or kind == ActorKind.SCRIPT
        # What was left to a person is undecided until one decides it, or a lead's request makes it a work item.
        decided = route and (by_person or work_item or not contested)
        timeline[finding].append(
            ((round, _RAISED, pk), Raised(Route(route) if decided else None, bool(by_person), bool(kept)))
        )
        last[finding] = pk
    if not last:
        return {}
    of_these = Q(finding__in=appearances.values("finding"))
    answered = of_these & Q(round__in=rounds)
    if promoted:
        # A promoted finding belongs to the ticket, so a fix on any of its artifacts counts.
        of_these |= Q(finding__in=promoted)
        answered |= Q(finding__in=promoted) & (Q(round__in=rounds) | Q(accepted=True, round__state=RoundState.CLOSED))
    audits = Audit.objects.filter(answered).order_by("id").values_list("finding", "round", "accepted")
    for (finding, round), accepted in {(finding, round): accepted for finding, round, accepted in audits}.items():
        if accepted is not None:
            timeline[finding].append(((round, _AUDITED, 0), Audited(accepted)))
    for row in Resolution.objects.filter(of_these).order_by("id"):
        timeline[row.finding_id].append(((row.after_round, _AFTERWARDS, row.pk), claim_of(row)))
    for step in FollowUp.objects.filter(of_these, kind=FollowUp.Kind.REOPEN).order_by("id"):
        when = (step.after_round, _AFTERWARDS, step.after_resolution + 0.5)
        timeline[step.finding_id].append((when, Reopened(Route(step.value))))
    for promotion in DeferralDecision.objects.filter(of_these, choice=DeferralDecision.Choice.PROMOTE, promotion=None):
        timeline[promotion.finding_id].append(((promotion.after_round, _AFTERWARDS, 0), Promoted()))
    return {
        finding: (standing(happening for _, happening in sorted(events, key=lambda event: event[0])), last[finding])
        for finding, events in timeline.items()
    }


def known_findings(rounds: QuerySet[Round], findings: Q | None = None, *, seat: int | None = None) -> list[Known]:
    stands = standings(rounds, findings, seat=seat)
    if not stands:
        return []
    appearances = Appearance.objects.current().filter(findings or Q(), round__in=rounds)
    records = finding_records(appearances)
    rows = appearances.values_list("id", "round", "revision", "finding__work_item", "round__policy_name")
    seen = {pk: (round, revision, bool(item) or policy == IMPORTED) for pk, round, revision, item, policy in rows}
    if elsewhere := [pk for pk, (_, last) in stands.items() if last not in records]:
        promotions = Promotion.objects.filter(finding__in=elsewhere).select_related("finding", "appearance")
        origins = finding_records(Appearance.objects.filter(promotions__in=promotions))
        for one in promotions:
            records[one.appearance_id] = origins[one.appearance_id].model_copy(update={"id": one.finding.key})
            seen[one.appearance_id] = (one.appearance.round_id, one.appearance.revision_id, True)
    return [Known(pk, records[last], now, *seen[last]) for pk, (now, last) in sorted(stands.items())]


def as_audited(policy: Policy, known: list[Known]) -> list[Known]:
    """Where each finding stands for a round under this policy, which may audit fewer of them or more."""
    known = [replace(one, standing=before_closing(one.standing)) for one in known]
    if policy.later_rounds.audit == "blocking":
        return [one if one.blocked else replace(one, standing=never_blocked(one.standing)) for one in known]
    withdrawn = [one for one in known if one.standing.awaits_upholding] if policy.later_rounds.audit == "all" else []
    # An analyser cannot weigh a reason, so it could only refuse for ever.
    judges = judges_among(withdrawn)
    claimed = {one.pk for one in withdrawn if any(source.assignment in judges for source in one.last.sources)}
    return [
        replace(one, standing=replace(one.standing, status=Status.CLAIMED)) if one.pk in claimed else one
        for one in known
    ]


def judges_among(known: list[Known]) -> set[int]:
    """The assignments that raised these findings, and were not analysers."""
    raisers = {source.assignment for one in known for source in one.last.sources}
    return set(Assignment.objects.filter(pk__in=raisers, report__analyser=False).values_list("pk", flat=True))


def claim_of(resolution: Resolution) -> ResolutionClaim:
    return ResolutionClaim(
        kind=ResolutionKind(resolution.kind),
        revision=resolution.revision,
        reason=resolution.reason,
        by=resolution.actor,
        by_bot=not (resolution.by_person or resolution.actor_kind == ActorKind.SCRIPT),
        by_kind=ActorKind(resolution.actor_kind) if resolution.actor_kind else None,
        by_author=bool(resolution.by_author),
    )


def newest_round_id(seat: Seat | int) -> int:
    return Round.objects.filter(seat=seat).order_by("-id").values_list("id", flat=True).first() or 0
