"""Deciding a past round again: as it was, or under another policy, threshold or panel."""

from collections.abc import Iterator
from dataclasses import dataclass

from reviews.rules.deciding.assessment import concerns, is_scorable, to_verify, with_assessments
from reviews.rules.deciding.audit import audit
from reviews.rules.deciding.counterfactual import Variation, varied
from reviews.rules.deciding.coverage import over_budget, required_gaps
from reviews.rules.deciding.routing import Proposal, propose
from reviews.rules.deciding.tagging import untagged
from reviews.rules.deciding.verdict import decide
from reviews.rules.record.record import REVIEW_STAGES, FindingRecord, RoundRecord, Verdict
from reviews.rules.text import listed
from reviews.rules.vocabulary import Role, Stage


@dataclass(frozen=True)
class Replayed:
    """If reports are `lacking`, the verdict is only what those that exist would give."""

    verdict: Verdict
    lacking: list[str]
    rerouted: list[str]


def replay(record: RoundRecord) -> Verdict:
    """From the reports and what people decided. The stored scores, rulings, audit and verdict are not read."""
    return decide(record.policy, _audited(_assessed(record)))


def differences(record: RoundRecord, replayed: Verdict) -> list[str]:
    """Messages are left out, since a later release may word them otherwise."""
    pairs = {
        "outcome": (record.outcome, replayed.outcome),
        "integrity": (record.integrity, replayed.integrity),
        "rules": tuple(listed([reason.rule for reason in one.reasons], 20) for one in (record, replayed)),
        "revision request": tuple(listed(one.revision_request, 20) or "empty" for one in (record, replayed)),
    }
    return [f"{what}: stored {stored}, replayed {now}" for what, (stored, now) in pairs.items() if stored != now]


def what_if(record: RoundRecord, variation: Variation) -> Replayed:
    """Findings stay joined as they were. What a person changed stays, and a proposal is accepted again."""
    before = propose(record.policy, _assessed(record))
    other, lacking = varied(record, variation)
    other = _assessed(other)
    after = propose(other.policy, other)
    findings = [_rerouted(one, before[one.id], after[one.id]) for one in other.findings]
    other = _audited(other.model_copy(update={"findings": findings}))
    routes = {one.id: one.route for one in findings}
    rerouted = [
        f"{one.id}: {one.route} to {routes[one.id]}" if one.id in routes else f"{one.id}: not raised"
        for one in record.findings
        if routes.get(one.id) is not one.route
    ]
    return Replayed(decide(other.policy, other), [*lacking, *_unasked(record, other, variation)], rerouted)


def _assessed(record: RoundRecord) -> RoundRecord:
    return record.model_copy(update={"findings": with_assessments(record.findings, record)})


def _audited(record: RoundRecord) -> RoundRecord:
    return record.model_copy(update={"audit": audit(record.policy, record)})


def _rerouted(finding: FindingRecord, before: Proposal, after: Proposal) -> FindingRecord:
    amended = finding.decision_stands and finding.disposition is not finding.proposed
    if amended or (before.route, before.contested) == (after.route, after.contested):
        return finding
    update = {"proposed": after.route, "proposal_reason": after.reason, "contested": after.contested}
    return finding.model_copy(
        update=update
        | {"disposition": finding.disposition and after.route, "decided_by_person": False, "decided_by_kind": None}
    )


def _unasked(record: RoundRecord, other: RoundRecord, variation: Variation) -> Iterator[str]:
    """What the varied round would have gone on to ask, and the real one never did."""
    was, policy = record.policy, other.policy
    if required_gaps(other) or over_budget(policy, other) or other.opening.roster.unreviewable:
        return
    stopped = bool(required_gaps(record) or over_budget(was, record))
    if policy.takes_votes and not was.takes_votes:
        reports = other.reports(*REVIEW_STAGES)
        if silent := [a.reviewer for a, report in reports if not (report.vote or a.analyser)]:
            yield f"a vote from {listed(silent)}"
    bare = [a.reviewer for a, _ in other.reports(*REVIEW_STAGES) if untagged(policy, a)]
    if bare and (policy.tagging != was.tagging or stopped):
        yield f"a retagged report from {listed(bare)}"
    # A threshold alone weighs the confidences that there are. A policy that brings in scoring brings a scorer.
    brought_in = variation.policy and variation.policy.scoring.enabled and not was.scoring.enabled
    scorers = [one for one in was.with_role(Role.SCORER) if not one.trial and one.name not in variation.without]
    wants_scorer = brought_in or (policy.scoring.enabled and was.scoring.enabled and scorers)
    asked = {key for a in other.in_stage(Stage.SCORE) for key in a.subjects}
    if wants_scorer and (unscored := [f.id for f in other.findings if is_scorable(f) and f.id not in asked]):
        yield f"a score for {listed(unscored)}"
    verified = {key for a in other.in_stage(Stage.VERIFY) for key in a.subjects}
    verifies = variation.policy and policy.with_role(Role.VERIFIER)
    if verifies and (unverified := [f.id for f in to_verify(other) if f.id not in verified]):
        yield f"the verifier's ruling on {listed(unverified)}"
    known = set() if stopped else {finding.id for finding in concerns(was, _assessed(record))}
    if unruled := [f.id for f in concerns(policy, other) if not f.ruling and f.id not in known]:
        yield f"a ruling on {listed(unruled)}"
    if policy.gate.enabled and not other.in_stage(Stage.GATE) and other.reports(*REVIEW_STAGES):
        yield "a gate's report"
