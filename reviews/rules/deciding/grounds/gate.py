"""What the gate and the fixer add to a verdict."""

from collections.abc import Iterator

from reviews.rules.deciding.assessment import last_gate_report
from reviews.rules.deciding.coverage import (
    failed_check,
)
from reviews.rules.deciding.grounds import Force, Ground
from reviews.rules.deciding.owed import open_features
from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import RoundRecord
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import (
    CriterionStatus,
    Severity,
    Stage,
    Vote,
)


def fixes(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    for fix in record.fixes:
        if not fix.applied:
            was_counted_on = fix.stage is Stage.FIX and policy.gate.enabled
            yield Ground(Force.ESCALATE if was_counted_on else Force.WARN, "fix_not_taken", fix.note)
        elif (
            policy.tiers.enabled
            and fix.files >= policy.tiers.unreviewable_files
            and not record.opening.profile.size_waiver
        ):
            yield Ground(Force.ESCALATE, "unreviewable", f"With the fixer's commits the change has {fix.files} files.")
        elif fix.ref:
            yield Ground(Force.WARN, "fix_not_on_branch", fix.note)


def gate(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    report = last_gate_report(record)
    if not policy.gate.enabled or report is None:
        return
    if not any(fix.applied for fix in record.fixes) and (cause := failed_check(record, 1)):
        yield Ground(Force.REQUEST, "check", f"The project's check did not pass. {cause}")
    accepted = {answer.finding for answer in report.audit if answer.accepted}
    if comments := [c for c in record.opening.comments if not (c.resolved or c.follow_up or c.id in accepted)]:
        authors = listed(list(dict.fromkeys(comment.author for comment in comments)))
        yield Ground(Force.REQUEST, "human_comments", f"Unresolved: {counted(len(comments), 'comment')} by {authors}.")
    if report.scope_overflow:
        escalates = policy.gate.scope_overflow == "escalate" or report.escalate
        message = f"No criterion accounts for {listed(report.scope_overflow)}."
        yield Ground(Force.ESCALATE if escalates else Force.WARN, "scope_overflow", message)
    elif report.escalate or (report.vote is Vote.REJECT and record.rules_version > 1):
        yield Ground(Force.ESCALATE, "gate_escalated", f"The gate asks for a person. {report.summary}".strip())
    if not record.opening.criteria:
        yield Ground(Force.WARN, "no_criteria", "The gate had no acceptance criteria to check.")
    for _, first in record.reports(Stage.GATE, attempt=1):
        waved = {answer.finding for answer in first.audit if answer.accepted}
        met = {answer.number for answer in first.criteria if answer.status is CriterionStatus.MET}
        least = Severity.MAJOR if record.rules_version > 1 else Severity.BLOCKER
        serious = [f for f in open_features(record) if f.severity.rank <= least.rank and not f.decision_stands]
        if denied := [f.id for f in serious if f.id in waved or f.criterion in met]:
            yield Ground(Force.ESCALATE, "gate_contradicts", f"The gate contradicts the panel on {listed(denied)}.")
