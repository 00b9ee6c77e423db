"""The outcome of a round: a pure function of its policy and its facts."""

from typing import Literal

from reviews.rules.deciding.audit import owed_features
from reviews.rules.deciding.coverage import (
    integrity,
    must_be_read,
)
from reviews.rules.deciding.grounds import Force, Ground, findings, gate, review
from reviews.rules.deciding.owed import open_features, revision_request
from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import Reason, RoundRecord, Verdict
from reviews.rules.text import counted, listed, shorten
from reviews.rules.vocabulary import (
    FindingClass,
    Outcome,
    Route,
    Stage,
)

_SUMMARY_LIMIT = 500
_RULES = (
    *(review.reports, review.votes, review.reading, findings.triage, findings.earlier_findings, findings.features),
    *(findings.objections, gate.fixes, gate.gate, review.circumstances, review.criteria, findings.settlement),
)


_OUTCOMES = {
    Force.ESCALATE: Outcome.ESCALATED,
    Force.REQUEST: Outcome.CHANGES_REQUESTED,
    Force.WITHHOLD: Outcome.ESCALATED,
    Force.COMMENT: Outcome.COMMENTED,
    Force.APPROVE: Outcome.APPROVED,
}


def decide(policy: Policy, record: RoundRecord) -> Verdict:
    applied = list(review.not_admitted(policy, record))
    if applied:
        applied += findings.settlement(policy, record) if record.rules_version > 1 else []
    else:
        applied = [one for rule in _RULES for one in rule(policy, record)]
    if record.escalation and record.escalation.choice == "revise":
        lead = Ground(Force.REQUEST, "lead_requested", f"{record.escalation.by} requested the revision.")
        applied = [lead, *(one._replace(force=max(one.force, Force.WITHHOLD)) for one in applied)]
    elif record.in_stage(Stage.GATE, 2) and any(one.force is Force.REQUEST for one in applied):
        applied.append(Ground(Force.ESCALATE, "second_attempt", "Items are still unresolved after the fixer's turn."))
    if all(one.force is Force.WARN for one in applied):
        applied.append(_approval(policy, record))
    applied.sort(key=lambda one: one.force)
    outcome = _OUTCOMES[applied[0].force]
    request = revision_request(record) if outcome is Outcome.CHANGES_REQUESTED else []
    return Verdict(
        outcome=outcome,
        reasons=[Reason(rule=one.rule, message=one.message) for one in applied if one.force is not Force.WARN],
        warnings=[Reason(rule=one.rule, message=one.message) for one in applied if one.force is Force.WARN],
        integrity=integrity(record),
        returns_to=_returns_to(record) if policy.tagging.classes and outcome is Outcome.CHANGES_REQUESTED else None,
        revision_request=request,
        rules_version=record.rules_version,
    )


def summary(reasons: list[Reason]) -> str:
    return shorten(" ".join(reason.message for reason in reasons), _SUMMARY_LIMIT)


def _approval(policy: Policy, record: RoundRecord) -> Ground:
    files = record.opening.profile.files
    if not any(must_be_read(file, record.surface) for file in files):
        return Ground(Force.APPROVE, "no_code_changed", "No code changed, and no finding blocks.")
    reported = counted(sum(a.reported and not a.trial for a in record.in_stage(Stage.REVIEW)), "reviewer")
    if unfounded := [finding.id for finding in record.findings if finding.ruling and finding.route is Route.DROP]:
        return Ground(
            Force.APPROVE,
            "dissent_unfounded",
            f"{reported} reported, and the dissent was dismissed: {listed(unfounded)}.",
        )
    return Ground(Force.APPROVE, "nothing_blocks", f"{reported} reported, and no finding blocks.")


def _returns_to(record: RoundRecord) -> Literal["specs", "plan", "development"]:
    refused = {entry.finding for entry in owed_features(record, "refused")}
    owed = [prior for prior in record.opening.profile.prior if prior.id in refused]
    classes = {finding.finding_class for finding in [*open_features(record), *owed]}
    return "specs" if FindingClass.SPEC in classes else "plan" if FindingClass.ARCH in classes else "development"
