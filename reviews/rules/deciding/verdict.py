"""The outcome of a round: a pure function of its policy and its facts."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Literal, NamedTuple

from reviews.rules.deciding.assessment import last_gate_report
from reviews.rules.deciding.audit import owed_features
from reviews.rules.deciding.coverage import (
    failed_check,
    integrity,
    lacks_other_family,
    must_be_read,
    over_budget,
    unread_files,
)
from reviews.rules.deciding.roster import size_of
from reviews.rules.deciding.tagging import untagged
from reviews.rules.globs import matches
from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import REVIEW_STAGES, FindingRecord, Reason, RoundRecord, Verdict
from reviews.rules.text import counted, listed, shorten
from reviews.rules.vocabulary import (
    CiState,
    CriterionStatus,
    FindingClass,
    Integrity,
    Outcome,
    Route,
    Severity,
    Stage,
    Surface,
)

CHECK_FAILED = "check_failed"
_SUMMARY_LIMIT = 500


class Force(IntEnum):
    """The strongest rule that applies decides."""

    ESCALATE = 0
    REQUEST = 1
    WITHHOLD = 2  # forbids approval, and escalates unless changes are requested anyway
    COMMENT = 3
    APPROVE = 4
    WARN = 5


_OUTCOMES = {
    Force.ESCALATE: Outcome.ESCALATED,
    Force.REQUEST: Outcome.CHANGES_REQUESTED,
    Force.WITHHOLD: Outcome.ESCALATED,
    Force.COMMENT: Outcome.COMMENTED,
    Force.APPROVE: Outcome.APPROVED,
}


class _Applied(NamedTuple):
    force: Force
    rule: str
    message: str


def decide(policy: Policy, record: RoundRecord) -> Verdict:
    applied = list(_not_admitted(policy, record))
    if not applied:
        rules = (_reports, _votes, _reading, _triage, _earlier_findings, _features, _gate, _circumstances)
        applied = [one for rule in rules for one in rule(policy, record)]
    if record.escalation and record.escalation.choice == "revise":
        lead = _Applied(Force.REQUEST, "lead_requested", f"{record.escalation.by} requested the revision.")
        applied = [lead, *(one._replace(force=max(one.force, Force.WITHHOLD)) for one in applied)]
    elif record.in_stage(Stage.GATE, 2) and any(one.force is Force.REQUEST for one in applied):
        applied.append(_Applied(Force.ESCALATE, "second_attempt", "Items are still unresolved after the fixer's turn."))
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
    )


def summary(reasons: list[Reason]) -> str:
    return shorten(" ".join(reason.message for reason in reasons), _SUMMARY_LIMIT)


def open_features(record: RoundRecord) -> list[FindingRecord]:
    mended = {entry.finding for entry in record.audit if entry.accepted}
    return [f for f in record.findings if f.route is Route.FEATURE and f.id not in mended]


def is_contested(finding: FindingRecord, record: RoundRecord) -> bool:
    revised = record.escalation and record.escalation.choice == "revise"
    return finding.contested and not (finding.decided_by_person or revised)


def revision_request(record: RoundRecord) -> list[str]:
    features = [finding.id for finding in open_features(record) if not is_contested(finding, record)]
    return list(dict.fromkeys([*(entry.finding for entry in owed_features(record, "refused")), *features]))


def _not_admitted(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    if record.opening.roster.unreviewable:
        files, limit = size_of(record.opening.profile.files)[1], policy.tiers.unreviewable_files
        message = f"{files} files are un-reviewable (the limit is {limit - 1}), so no reviewer ran."
        yield _Applied(Force.ESCALATE, "unreviewable", f"{message} Split the change, or a lead can waive the limit.")
    elif policy.admission.check_first and (cause := failed_check(record, 1)):
        yield _Applied(Force.ESCALATE, CHECK_FAILED, f"The project's check must pass before a review. {cause}")


def _reports(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    panel = [a for a in record.in_stage(Stage.REVIEW) if not a.trial]
    if any(a.required and not a.reported for a in panel) or integrity(record) is Integrity.NOT_RUN:
        reported = sum(a.reported for a in panel)
        yield _Applied(Force.ESCALATE, "incomplete_panel", f"{reported} of {counted(len(panel), 'reviewer')} reported.")
    for a in record.assignments:
        if not a.reported:
            force, rule = (Force.ESCALATE, "required") if a.required and not a.trial else (Force.WARN, "optional")
            yield _Applied(force, f"{rule}_{a.role}_{a.state}", f"{a.reviewer} did not report ({a.state}): {a.cause}")
    for a, _ in record.reports(*REVIEW_STAGES):
        if missing := untagged(policy, a):
            what = "a class" if policy.tagging.classes else "a tag"
            yield _Applied(
                Force.ESCALATE, "untagged", f"{a.reviewer} left {counted(len(missing), 'finding')} without {what}."
            )
    if lacks_other_family(record):
        family = record.opening.profile.author_family
        yield _Applied(
            Force.WITHHOLD, "same_family", f"High risk needs a reviewer from a model family other than {family}."
        )
    if cause := over_budget(policy, record):
        yield _Applied(Force.ESCALATE, "budget", cause)
    elif cause := over_budget(policy, record, warn=True):
        yield _Applied(Force.WARN, "budget", cause)


def _votes(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    panel = [a for a in record.in_stage(Stage.REVIEW) if not a.trial]
    votes, quorum = sum(a.reported for a in panel), policy.adjudication.quorum
    if policy.takes_votes and votes < quorum:
        force = Force.WITHHOLD if votes < len(panel) else Force.WARN
        yield _Applied(force, "quorum", f"{counted(votes, 'reviewer')} voted, where the policy asks for {quorum}.")


def _reading(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    unread = [file.path for file in unread_files(record) if must_be_read(file, record.surface)]
    if unread and integrity(record) is not Integrity.NOT_RUN:
        force = Force.WITHHOLD if record.surface is Surface.REVIEW else Force.ESCALATE
        remedy = (
            "Name a model (--model, or `model` in config.toml), or add a linter to the policy"
            " as a command reviewer that `reads` such files."
        )
        yield _Applied(force, "unread", f"No required reviewer read {listed(unread)}. {remedy}")


def _triage(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    if record.triage and (last := record.triage[-1]).decision == "refused":
        yield _Applied(Force.ESCALATE, "batch_refused", f"{last.by} refused the batch. {last.reason}".strip())


def _earlier_findings(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    if refused := [entry.finding for entry in owed_features(record, "refused")]:
        yield _Applied(Force.REQUEST, "audit_refused", f"Not addressed: {listed(refused)}.")
    if silent := [entry.finding for entry in owed_features(record, "unanswered")]:
        message = f"The audit has no answer for {listed(silent)}. A person can give one."
        yield _Applied(Force.ESCALATE, "audit_unanswered", message)


def _features(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    features = open_features(record)
    for finding in features:
        if is_contested(finding, record):
            force, rule = (
                (Force.ESCALATE, "security_dismissed") if finding.alert else (Force.WITHHOLD, "dissent_unsettled")
            )
            yield _Applied(force, rule, f"{finding.id}: {finding.proposal_reason} A lead has to decide.")
    features = [finding for finding in features if not is_contested(finding, record)]
    # The audit has spoken for those that it refused.
    if {finding.id for finding in features} <= {entry.finding for entry in owed_features(record, "refused")}:
        return
    majors = [f for f in features if f.severity is Severity.MAJOR and f.proposed is Route.FEATURE and not f.ruling]
    ids = listed([finding.id for finding in features])
    if len(majors) == len(features) < policy.verdict.majors_to_block:
        message = f"{counted(len(majors), 'major')} ({ids}), and it takes {policy.verdict.majors_to_block} to block."
        yield _Applied(Force.COMMENT, "few_majors", message)
    else:
        yield _Applied(Force.REQUEST, "features", f"{counted(len(features), 'finding')} must be fixed: {ids}.")


def _gate(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    for fix in record.fixes:
        if not fix.applied:
            yield _Applied(Force.ESCALATE if fix.stage is Stage.FIX else Force.WARN, "fix_not_taken", fix.note)
        elif (
            policy.tiers.enabled
            and fix.files >= policy.tiers.unreviewable_files
            and not record.opening.profile.size_waiver
        ):
            yield _Applied(
                Force.ESCALATE, "unreviewable", f"With the fixer's commits the change has {fix.files} files."
            )
        elif fix.ref:
            yield _Applied(Force.WARN, "fix_not_on_branch", fix.note)
    report = last_gate_report(record)
    if not policy.gate.enabled or report is None:
        return
    if not any(fix.applied for fix in record.fixes) and (cause := failed_check(record, 1)):
        yield _Applied(Force.REQUEST, "check", f"The project's check did not pass. {cause}")
    accepted = {answer.finding for answer in report.audit if answer.accepted}
    if comments := [c for c in record.opening.comments if not (c.resolved or c.follow_up or c.id in accepted)]:
        authors = listed(list(dict.fromkeys(comment.author for comment in comments)))
        yield _Applied(
            Force.REQUEST, "human_comments", f"Unresolved: {counted(len(comments), 'comment')} by {authors}."
        )
    if report.scope_overflow:
        escalates = policy.gate.scope_overflow == "escalate" or report.escalate
        message = f"No criterion accounts for {listed(report.scope_overflow)}."
        yield _Applied(Force.ESCALATE if escalates else Force.WARN, "scope_overflow", message)
    elif report.escalate:
        yield _Applied(Force.ESCALATE, "gate_escalated", f"The gate asks for a person. {report.summary}".strip())
    if not record.opening.criteria:
        yield _Applied(Force.WARN, "no_criteria", "The gate had no acceptance criteria to check.")
    for _, first in record.reports(Stage.GATE, attempt=1):
        waved = {answer.finding for answer in first.audit if answer.accepted}
        met = {answer.number for answer in first.criteria if answer.status is CriterionStatus.MET}
        blockers = [f for f in open_features(record) if f.severity is Severity.BLOCKER and not f.decided_by_person]
        if denied := [f.id for f in blockers if f.id in waved or f.criterion in met]:
            yield _Applied(Force.ESCALATE, "gate_contradicts", f"The gate contradicts the panel on {listed(denied)}.")


def _circumstances(policy: Policy, record: RoundRecord) -> Iterator[_Applied]:
    opening = record.opening
    paths = dict.fromkeys(path for file in opening.profile.files for path in (file.path, file.old_path))
    if sensitive := [path for path in paths if matches(path, policy.verdict.sensitive_paths)]:
        yield _Applied(Force.WITHHOLD, "sensitive_paths", f"A person has to approve a change to {listed(sensitive)}.")
    if not (policy.admission.check_first or policy.gate.enabled) and (cause := failed_check(record, 1)):
        enforced = policy.ci != "inform" and record.surface not in policy.ci_exempt and not opening.ci_confirmation
        yield _Applied(
            Force.WITHHOLD if enforced else Force.WARN, "check", f"The project's check did not pass. {cause}"
        )
    if opening.ci not in (CiState.PASSING, CiState.NONE):
        yield _Applied(Force.WARN, "ci", f"CI is {opening.ci}. {opening.ci_confirmation}".strip())
    judged = {criterion.number for criterion in record.criteria}
    if unjudged := [str(criterion.number) for criterion in opening.criteria if criterion.number not in judged]:
        yield _Applied(Force.WARN, "criteria_unjudged", f"No reviewer judged acceptance criteria {listed(unjudged)}.")
    if opening.behind:
        yield _Applied(Force.WARN, "behind_base", f"The branch is {counted(opening.behind, 'commit')} behind its base.")
    if opening.profile.size_waiver:
        yield _Applied(Force.WARN, "size_waived", opening.profile.size_waiver)
    if record.escalation and record.escalation.choice == "hold":
        yield _Applied(Force.ESCALATE, "held", f"{record.escalation.by} put it on hold. {record.escalation.reason}")


def _approval(policy: Policy, record: RoundRecord) -> _Applied:
    files = record.opening.profile.files
    if not any(must_be_read(file, record.surface) for file in files):
        return _Applied(Force.APPROVE, "no_code_changed", "No code changed, and no finding blocks.")
    reported = counted(sum(a.reported and not a.trial for a in record.in_stage(Stage.REVIEW)), "reviewer")
    if unfounded := [finding.id for finding in record.findings if finding.ruling and finding.route is Route.DROP]:
        return _Applied(
            Force.APPROVE,
            "dissent_unfounded",
            f"{reported} reported, and the dissent was dismissed: {listed(unfounded)}.",
        )
    return _Applied(Force.APPROVE, "nothing_blocks", f"{reported} reported, and no finding blocks.")


def _returns_to(record: RoundRecord) -> Literal["specs", "plan", "development"]:
    refused = {entry.finding for entry in owed_features(record, "refused")}
    owed = [prior for prior in record.opening.profile.prior if prior.id in refused]
    classes = {finding.finding_class for finding in [*open_features(record), *owed]}
    return "specs" if FindingClass.SPEC in classes else "plan" if FindingClass.ARCH in classes else "development"
