"""The one disposition that is proposed for each finding."""

from dataclasses import dataclass, replace

from reviews.rules.deciding.assessment import below_threshold, concerns, opinions, voters
from reviews.rules.following.known import earlier_drop
from reviews.rules.globs import matches
from reviews.rules.policy.policy import SETTINGS_FILE, Ignore, Policy
from reviews.rules.record.record import REVIEW_STAGES, FindingRecord, RoundRecord
from reviews.rules.text import counted
from reviews.rules.vocabulary import SECURITY, Route, RulingKind, Severity, Stage, Tag

_ROUTE_ORDER = {route: position for position, route in enumerate(Route)}
_MOST_AGREEMENT = 999


@dataclass(frozen=True)
class Proposal:
    route: Route
    reason: str
    urgent: bool = False
    contested: bool = False
    kept: bool = False
    lowers_major: bool = False  # which holds only if a person agrees


def propose(policy: Policy, record: RoundRecord) -> dict[str, Proposal]:
    rules = _Rules(policy, record)
    return {finding.id: rules.propose(finding) for finding in record.findings}


def rank(route: Route | None, severity: Severity, agreement: int) -> int:
    """A batch is sorted by proposal, then severity, then agreement."""
    position = _ROUTE_ORDER[route or Route.FEATURE] * len(Severity) + severity.rank
    return (position + 1) * _MOST_AGREEMENT - min(agreement, _MOST_AGREEMENT - 1)


def _too_little_agreement(policy: Policy, record: RoundRecord) -> set[str]:
    if policy.routing.least_agreement == 1:
        return set()
    # A panel cannot be asked for more agreement than it has members.
    panel = {a.reviewer for a, _ in record.reports(*REVIEW_STAGES) if not a.analyser}
    least = min(policy.routing.least_agreement, len(panel))
    gates = {a.reviewer for a in record.in_stage(Stage.GATE)}
    return {
        finding.id
        for finding in opinions(record)
        if finding.agreement < least
        and finding.severity is not Severity.BLOCKER
        and gates.isdisjoint(finding.reviewers)
        if all(source.category != SECURITY for source in finding.sources)
    }


class _Rules:
    def __init__(self, policy: Policy, record: RoundRecord) -> None:
        self.policy = policy
        self.remediation = policy.later_rounds.lowered and record.opening.reading.remediation
        disputed = concerns(policy, record)
        self.concerns = {finding.id for finding in disputed}
        self.any_valid = any(finding.ruling and finding.ruling.ruling is RulingKind.VALID for finding in disputed)
        self.voters = voters(policy, record)
        lens = policy.tiers.adherence_lens if policy.tiers.enabled else None
        self.adherence = {a.reviewer for a in record.assignments if a.lens == lens and not a.analyser}
        self.lonely = _too_little_agreement(policy, record)
        self.test_lenses = {a.reviewer for a in record.assignments if a.lens == "ghost_tests"}

    def propose(self, finding: FindingRecord) -> Proposal:
        earlier = finding.earlier
        if earlier and earlier.settled:
            route = Route.DROP if earlier.disposition.audited else earlier.disposition
            return Proposal(route, "A person settled it, and its lines have not changed.", kept=True)
        fresh = self._guard_security(finding, self._with_doubt(finding, self._afresh(finding)))
        if earlier is None or finding.trial or (fresh.route is Route.DROP and self._ignore(finding)):
            return fresh
        stands = earlier.by_person and finding.severity.rank >= earlier.severity.rank
        lost_alert = finding.alert and earlier.disposition is Route.DROP
        if earlier.disposition is Route.FEATURE or stands or not (fresh.route is Route.FEATURE or lost_alert):
            return Proposal(earlier.disposition, "Raised again, it keeps its disposition.", fresh.urgent, kept=True)
        return fresh

    def _with_doubt(self, finding: FindingRecord, proposal: Proposal) -> Proposal:
        """What would block if the ledger could tell is left to a person. An adjudicator's ruling settles it too."""
        if not finding.doubt or proposal.route is not Route.FEATURE or finding.id in self.concerns:
            return proposal
        return Proposal(Route.FEATURE, finding.doubt, contested=True)

    def _guard_security(self, finding: FindingRecord, proposal: Proposal) -> Proposal:
        if not finding.alert:
            return proposal
        if finding.trial or not finding.in_scope:
            return Proposal(Route.TICKET, "A security blocker outside this round is an urgent ticket.", urgent=True)
        if proposal.route is Route.FEATURE:
            return proposal
        dismissed = finding.refuted or finding.id in self.concerns or below_threshold(self.policy, finding) is not None
        reason = f"{proposal.reason} Only a person can dismiss a security blocker."
        return Proposal(Route.FEATURE, reason, contested=dismissed)

    def _afresh(self, finding: FindingRecord) -> Proposal:
        if finding.trial:
            return Proposal(Route.DROP, "Only a reviewer on trial raised it.")
        if entry := self._ignore(finding):
            return Proposal(Route.DROP, f"Ignored by {SETTINGS_FILE}: {entry.reason.strip()}")
        if finding.refuted:
            return Proposal(Route.DROP, "The verifier refuted it.")
        if confidence := below_threshold(self.policy, finding):
            return Proposal(Route.DROP, f"Confidence {confidence} is under {self.policy.scoring.threshold}.")
        if finding.id in self.concerns:
            return self._by_ruling(finding)
        if dropped := earlier_drop(finding):
            return Proposal(Route.DROP, dropped)
        if finding.id in self.lonely:
            raised = f"Only {counted(finding.agreement, 'reviewer')} raised it"
            return Proposal(Route.DROP, f"{raised}, and the policy asks for {self.policy.routing.least_agreement}.")
        if finding.beyond_bound:
            return Proposal(Route.DEFER, "New on unchanged code, with no reason why it is back in scope.")
        if finding.severity is Severity.BLOCKER and self.adherence & set(finding.reviewers):
            return Proposal(Route.FEATURE, "A blocker against the written rules.")
        if not finding.in_scope:
            route = self.policy.routing.out_of_scope.route(finding.severity)
            urgent = route is Route.TICKET and finding.severity is Severity.BLOCKER
            return Proposal(route, f"A {finding.severity} out of scope.", urgent=urgent)
        return self._in_scope(finding)

    def _ignore(self, finding: FindingRecord) -> Ignore | None:
        """Only if every member is covered: another reviewer's complaint at the same place still counts."""
        entries = [entry for entry in self.policy.ignore if finding.path and matches(finding.path, entry.paths)]
        rules = {entry.rule.strip().casefold(): entry for entry in entries}
        found = [rules.get(source.rule.casefold()) for source in finding.sources]
        return found[0] if found and all(found) else None

    def _by_ruling(self, finding: FindingRecord) -> Proposal:
        ruling = finding.ruling.ruling if finding.ruling else None
        if ruling is RulingKind.VALID:
            return Proposal(Route.FEATURE, "The adjudicator ruled it valid.")
        if ruling is RulingKind.UNFOUNDED:
            return Proposal(Route.DROP, "The adjudicator ruled it unfounded.")
        reason = "The adjudicator is uncertain." if ruling else "Nobody ruled on it."
        # The revision request holds only what was confirmed. The next round takes up the rest again.
        return Proposal(Route.DEFER if self.any_valid else Route.FEATURE, reason, contested=True)

    def _in_scope(self, finding: FindingRecord) -> Proposal:
        if finding.criterion is not None:
            return Proposal(Route.FEATURE, "An acceptance criterion is not met.")
        if finding.must_fix and self.policy.tiers.enabled:
            return Proposal(Route.FEATURE, "A simplification that must be applied or argued.")
        if self.policy.tagging.minors and not finding.severity.serious:
            if finding.tag is Tag.VERIFIABLE:
                return Proposal(Route.FEATURE, "A verifiable minor blocks until it is resolved.")
            if finding.tag is Tag.NOFOLLOW:
                return Proposal(Route.DROP, "Tagged nofollow.")
        proposal = Proposal(self.policy.routing.in_scope.route(finding.severity), f"A {finding.severity} in scope.")
        if proposal.route is Route.FEATURE and finding.reviewers and set(finding.reviewers) <= self.voters:
            return Proposal(Route.TICKET, "Its reviewers voted to merge all the same.")
        lowered = self.policy.routing.remediation.route(finding.severity)
        if not self.remediation or finding.carried or lowered is proposal.route:
            return proposal
        lowers_major = proposal.route is Route.FEATURE
        if lowers_major and (finding.objection or finding.scanned or finding.doubt or not self.policy.triage):
            return proposal
        if finding.category in (SECURITY, "tests") or self.test_lenses & set(finding.reviewers):
            return replace(proposal, reason=f"{proposal.reason} A remediation may not weaken security or the tests.")
        return Proposal(lowered, "Lowered by the round: it is new in a remediation round.", lowers_major=lowers_major)
