"""What a finding is, given the observations that were joined into it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from reviews.rules.deciding.scope import Scope, ScopeMap
from reviews.rules.deciding.tagging import class_of, tag_of
from reviews.rules.matching.join import Claim, Group, Member, argues_against, join
from reviews.rules.policy.policy import Policy
from reviews.rules.record.packet import Dissent
from reviews.rules.record.record import AssignmentRecord, EarlierDecision, FindingRecord, Source
from reviews.rules.vocabulary import SCANNER, SECURITY, Placement, ReviewerKind, Severity, highest

_STRONGEST_PLACE = [Placement.PLACED, Placement.UNKNOWN, Placement.ELSEWHERE]


@dataclass
class Draft:
    """A finding that is about to be written. It has an id already if it was raised before."""

    sources: list[Source]
    id: str = ""
    earlier: EarlierDecision | None = None
    carried: bool = False
    known_scope: Scope | None = None  # where an earlier round decided it
    replaces: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, finding: FindingRecord, sources: list[Source]) -> "Draft":
        keeps_scope = finding.in_scope and (finding.earlier or finding.carried)
        scope = scope_of(finding) if keeps_scope else None
        return cls(sources, finding.id, finding.earlier, finding.carried, scope, [finding.id])


def scope_of(finding: FindingRecord) -> Scope:
    """As an earlier join decided it."""
    unplaced = finding.doubt and any(source.unlocated_because for source in finding.sources)
    placement = Placement.UNKNOWN if unplaced else Placement.PLACED if finding.in_scope else Placement.ELSEWHERE
    return Scope(placement, finding.scope, finding.beyond_bound)


def group_sources(policy: Policy, sources: list[Source]) -> list[list[Source]]:
    """The join, for observations that know their reviewers."""
    claims = [Claim(source.reviewer, source) for source in sources]
    if len({(source.reviewer, source.index) for source in sources}) < len(sources):
        # A carried finding's observations are numbered by an earlier round's reports.
        claims = [Claim(s.reviewer, s.model_copy(update={"index": at})) for at, s in enumerate(sources)]
    originals = {
        (claim.reviewer, claim.observation.index): source for claim, source in zip(claims, sources, strict=True)
    }
    return [
        [_explained(originals[member.reviewer, member.observation.index], member.reason) for member in group.members]
        for group in join(claims, exact_duplicates=policy.join.exact_duplicates, lead=policy.join.lead)
    ]


def as_group(sources: list[Source]) -> Group:
    return Group(tuple(Member(source.reviewer, source, source.why) for source in sources))


def attach(policy: Policy, drafts: list[Draft], later: list[Source]) -> tuple[list[Draft], list[Draft]]:
    """Join later observations without regrouping the earlier ones. Gives the drafts that grew, and the new ones."""
    if not later:
        return [], []
    homes = {source.observation: draft for draft in drafts for source in draft.sources}
    grown, new = {}, []
    for group in group_sources(policy, [source for draft in drafts for source in draft.sources] + later):
        arrivals = [source for source in group if source.observation not in homes]
        home = next((homes[source.observation] for source in group if source.observation in homes), None)
        if arrivals and home:
            home.sources = home.sources + [_explained(s, s.why or "It says the same.") for s in arrivals]
            grown[id(home)] = home
        elif arrivals:
            new.append(Draft(arrivals))
    return list(grown.values()), new


def describe_finding(
    policy: Policy, draft: Draft, assignments: Mapping[int, AssignmentRecord], scopes: ScopeMap
) -> FindingRecord:
    counting = [source for source in draft.sources if not source.trial] or draft.sources
    by = [assignments[source.assignment] for source in counting if source.assignment in assignments]
    analysers = {a.id for a in by if a.analyser}
    look_up = scopes.in_change if draft.carried else scopes.as_new
    found = [look_up(source, analyser=source.assignment in analysers) for source in counting]
    scope = draft.known_scope or min(found, key=lambda scope: _STRONGEST_PLACE.index(scope.placement))
    weight = weigh(policy, counting, in_scope=scope.inside)
    lead, severity = weight.speaker, weight.severity
    placed = next((source for source in counting if source.line), None) or next((s for s in counting if s.path), lead)
    reviewers = list(dict.fromkeys(source.reviewer for source in counting))
    alert = any(source.is_security_blocker for source in counting)
    quoting = [source for source in counting if source.quote]
    doubts = [source.unlocated_because for source in counting if scope.placement is Placement.UNKNOWN]
    doubts += ["Its report does not say how severe it is."] if weight.is_guess else []
    return FindingRecord(
        id=draft.id,
        title=lead.title,
        detail=lead.detail,
        evidence=lead.evidence,
        fix=lead.fix,
        path=placed.path,
        line=placed.line,
        end_line=placed.end_line,
        severity=severity,
        severities=[level for level in Severity if any(source.severity is level for source in counting)],
        category=SECURITY if alert else _category(counting),
        defect=next((source.defect for source in counting if source.defect), ""),
        quote=next((source.quote for source in sorted(quoting, key=lambda source: source.misquoted)), ""),
        misquoted=bool(quoting) and all(source.misquoted for source in quoting),
        finding_class=class_of(policy, counting),
        in_scope=scope.inside,
        scope=scope.reason,
        beyond_bound=scope.beyond_bound,
        doubt=" ".join(dict.fromkeys(filter(None, doubts))),
        criterion=lead.criterion,
        objection=any(source.objection for source in counting),
        raised_by=[] if lead.trial else reviewers,
        dissents=_dissents(draft, assignments),
        agreement=len(reviewers),
        families=len({a.usage.family for a in by if a.usage.family}),
        independent=len(reviewers) == 1 or not any(_could_see_peers(a, assignments) for a in by),
        confidence=weight.confidence,
        tag=tag_of(policy, severity, counting),
        must_fix=any(source.must_fix for source in counting),
        alert=alert,
        scanned=SCANNER in reviewers,
        suppressed=any(source.suppressed for source in counting),
        trial=lead.trial,
        carried=draft.carried,
        earlier=draft.earlier,
        sources=draft.sources,
    )


class Weight(NamedTuple):
    speaker: Source  # whose words the finding has
    severity: Severity
    confidence: int | None
    is_guess: bool = False  # it is taken for a major, since a report left its severity open


def weigh(policy: Policy, sources: list[Source], *, in_scope: bool) -> Weight:
    """Where confidence decides, severity and confidence come from one observation, so neither borrows the other."""
    speaker, weighed = sources[0], sources
    if policy.scoring.enabled:
        passing = [one for one in sources if (one.confidence or 10) >= policy.scoring.threshold]
        deciding = [one for one in sources if one.is_security_blocker or one.reviewer == SCANNER] or passing
        speaker = min(deciding, key=_most_severe) if deciding else min(sources, key=_most_confident)
        weighed = [speaker]
    severity = highest(source.severity for source in weighed)
    confidence = max((source.confidence for source in weighed if source.confidence), default=None)
    # Another reviewer's grade answers the question that a foreign report left open.
    is_guess = in_scope and not severity.serious and all(source.severity_unknown for source in sources)
    return Weight(speaker, Severity.MAJOR if is_guess else severity, confidence, is_guess)


def _most_severe(source: Source) -> tuple[int, int]:
    return source.severity.rank, -(source.confidence or 0)


def _most_confident(source: Source) -> tuple[int, int]:
    return -(source.confidence or 0), source.severity.rank


def _category(sources: list[Source]) -> str:
    """A serious claim about security keeps that category, whoever leads the finding."""
    guarded = (SECURITY for source in sources if source.category == SECURITY and source.severity.serious)
    return next(guarded, "") or next((source.category for source in sources if source.category), "")


def _dissents(draft: Draft, assignments: Mapping[int, AssignmentRecord]) -> list[Dissent]:
    raisers = {source.reviewer for source in draft.sources}
    return [
        Dissent(reviewer=a.reviewer, title=said.title, detail=said.detail)
        for a in assignments.values()
        if a.report and a.report.dissents and not (a.trial or a.void or a.reviewer in raisers)
        for said in a.report.dissents
        if (draft.id and said.finding == draft.id) or argues_against(said, draft.sources)
    ]


def _could_see_peers(assignment: AssignmentRecord, others: Mapping[int, AssignmentRecord]) -> bool:
    if assignment.kind is ReviewerKind.REMOTE and not assignment.reused and any(a.reused for a in others.values()):
        return True  # the attempt before a retry is open to anyone with a role
    return assignment.kind is ReviewerKind.FORGE or assignment.stage.sees_peers


def _explained(source: Source, why: str) -> Source:
    return source if source.why == why else source.model_copy(update={"why": why})
