"""What the reviewers found and said, and what people decided about it."""

from collections.abc import Iterator

from reviews.rules.deciding.audit import owed_features
from reviews.rules.deciding.grounds import Force, Ground
from reviews.rules.deciding.owed import is_contested, open_features
from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import REVIEW_STAGES, FindingRecord, RoundRecord
from reviews.rules.text import counted, listed, shorten
from reviews.rules.vocabulary import (
    Route,
    RulingKind,
    Severity,
)

FEW_MAJORS = "few_majors"


def triage(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    if record.triage and (last := record.triage[-1]).decision == "refused":
        yield Ground(Force.ESCALATE, "batch_refused", f"{last.by} refused the batch. {last.reason}".strip())


def earlier_findings(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    if refused := [entry.finding for entry in owed_features(record, "refused")]:
        yield Ground(Force.REQUEST, "audit_refused", f"Not addressed: {listed(refused)}.")
    if silent := [entry.finding for entry in owed_features(record, "unanswered")]:
        message = f"The audit has no answer for {listed(silent)}. A person can give one."
        yield Ground(Force.ESCALATE, "audit_unanswered", message)


def features(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    features = open_features(record)
    for finding in features:
        if is_contested(finding, record):
            yield _left_to_a_person(finding)
    features = [finding for finding in features if not is_contested(finding, record)]
    # The audit has spoken for those that it refused.
    if {finding.id for finding in features} <= {entry.finding for entry in owed_features(record, "refused")}:
        return
    majors = [f for f in features if f.severity is Severity.MAJOR and f.proposed is Route.FEATURE and not f.ruling]
    ids = listed([finding.id for finding in features])
    if len(majors) == len(features) < policy.verdict.majors_to_block:
        message = f"{counted(len(majors), 'major')} ({ids}), and it takes {policy.verdict.majors_to_block} to block."
        yield Ground(Force.COMMENT, FEW_MAJORS, message)
    else:
        yield Ground(Force.REQUEST, "features", f"{counted(len(features), 'finding')} must be fixed: {ids}.")


def _left_to_a_person(finding: FindingRecord) -> Ground:
    said = f"{finding.id}: {finding.proposal_reason}"
    if finding.doubt and finding.proposal_reason == finding.doubt:
        remedy = "It may block. Have its reviewer report it with its place and severity, or a lead decides."
        return Ground(Force.WITHHOLD, "doubt", f"{said} {remedy}")
    force, rule = (Force.ESCALATE, "security_dismissed") if finding.alert else (Force.WITHHOLD, "dissent_unsettled")
    return Ground(force, rule, f"{said} A lead has to decide.")


def objections(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    """Where the panel votes, the adjudicator has ruled on every dissent already."""
    mended = {entry.finding for entry in record.audit if entry.accepted}
    for a, report in [] if policy.takes_votes else record.reports(*REVIEW_STAGES):
        concerns = [f for f in record.findings if any(s.assignment == a.id and s.severity.serious for s in f.sources)]
        concerns = [f for f in concerns if f.in_scope or f.beyond_bound]
        if report.objects and not (concerns and all(f.id in mended or _is_settled(f) for f in concerns)):
            words = shorten(" ".join(report.summary.split()), 300)
            said = f"{a.reviewer} votes to {report.vote}" + (f": “{words}”" if words else ".")
            yield Ground(Force.WITHHOLD, "objection", f"{said} That stands until its concerns are mended or settled.")


def _is_settled(finding: FindingRecord) -> bool:
    amended = finding.decision_stands and finding.disposition is not finding.proposed
    unfounded = finding.ruling and finding.ruling.ruling is RulingKind.UNFOUNDED
    by_somebody = finding.settled or finding.decided_by_person or amended or unfounded or finding.refuted
    return bool(by_somebody) and finding.route is not Route.FEATURE


def settlement(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    """What a lead chose to do with an escalated round."""
    if (chosen := record.escalation) and chosen.choice == "hold":
        yield Ground(Force.ESCALATE, "held", f"{chosen.by} put it on hold. {chosen.reason}")
    elif chosen and chosen.choice == "abandon":
        yield Ground(Force.ESCALATE, "abandoned", f"{chosen.by} abandoned the change. {chosen.reason}")
