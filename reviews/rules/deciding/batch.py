"""What a finding is, given the observations that were joined into it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reviews.rules.deciding.scope import Scope, ScopeMap
from reviews.rules.deciding.tagging import class_of, tag_of
from reviews.rules.matching.join import Claim, Group, Member, join
from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import AssignmentRecord, EarlierDecision, FindingRecord, Source
from reviews.rules.vocabulary import SECURITY, ReviewerKind, Severity, highest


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
        scope = Scope(True, finding.scope) if keeps_scope else None
        return cls(sources, finding.id, finding.earlier, finding.carried, scope, [finding.id])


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
    lead = counting[0]
    placed = next((source for source in counting if source.line), None) or next((s for s in counting if s.path), lead)
    by = [assignments[source.assignment] for source in counting if source.assignment in assignments]
    analysers = {a.id for a in by if a.analyser}
    look_up = scopes.in_change if draft.carried else scopes.as_new
    found = [look_up(source, analyser=source.assignment in analysers) for source in counting]
    scope = draft.known_scope or next((scope for scope in found if scope.inside), found[0])
    severity = highest(source.severity for source in counting)
    reviewers = list(dict.fromkeys(source.reviewer for source in counting))
    alert = any(source.is_security_blocker for source in counting)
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
        category=SECURITY if alert else next((source.category for source in counting if source.category), ""),
        finding_class=class_of(policy, counting),
        in_scope=scope.inside,
        scope=scope.reason,
        beyond_bound=scope.beyond_bound,
        criterion=lead.criterion,
        raised_by=[] if lead.trial else reviewers,
        agreement=len(reviewers),
        families=len({a.usage.family for a in by if a.usage.family}),
        independent=len(reviewers) == 1 or not any(_could_see_peers(a, assignments) for a in by),
        confidence=max((source.confidence for source in counting if source.confidence), default=None),
        tag=tag_of(policy, severity, counting),
        must_fix=any(source.must_fix for source in counting),
        alert=alert,
        trial=lead.trial,
        carried=draft.carried,
        earlier=draft.earlier,
        sources=draft.sources,
    )


def _could_see_peers(assignment: AssignmentRecord, others: Mapping[int, AssignmentRecord]) -> bool:
    if assignment.kind is ReviewerKind.REMOTE and not assignment.reused and any(a.reused for a in others.values()):
        return True  # the attempt before a retry is open to anyone with a role
    return assignment.kind is ReviewerKind.FORGE or assignment.stage.sees_peers


def _explained(source: Source, why: str) -> Source:
    return source if source.why == why else source.model_copy(update={"why": why})
