"""The prior-finding audit: who answers for each earlier finding, and what they said."""

from typing import Literal, NamedTuple

from reviews.rules.policy.policy import Policy
from reviews.rules.record.opening import Prior
from reviews.rules.record.phrases import who
from reviews.rules.record.record import REVIEW_STAGES, AssignmentRecord, AuditEntry, FindingRecord, RoundRecord
from reviews.rules.record.report import AuditAnswer, Report
from reviews.rules.vocabulary import SCANNER, AssignmentState, CriterionStatus, Role, Route, Stage, Status, Vote

_SHORTEST_ARGUMENT = 3  # words


class _Answer(NamedTuple):
    by: str
    accepted: bool | None
    note: str


class _Witness:
    """One reviewer's reports, indexed for the audit."""

    def __init__(self, reports: list[tuple[AssignmentRecord, Report]]) -> None:
        first = reports[0][0]
        self.name, self.lens, self.analyser = first.reviewer, first.lens, first.analyser
        self.read = None if first.read is None else set(first.read)
        answers = [answer for _, report in reports for answer in report.audit]
        self.answers = {answer.finding: answer for answer in sorted(answers, key=lambda answer: not answer.accepted)}
        criteria = [answer for _, report in reports for answer in report.criteria]
        unmet = {answer.number for answer in criteria if answer.status is not CriterionStatus.MET}
        self.met = {answer.number for answer in criteria} - unmet
        self.vote = next((report.vote for _, report in reports if report.vote), None)

    def answer(self, finding: Prior | FindingRecord) -> _Answer:
        if given := self.answers.get(finding.id):
            return _Answer(self.name, given.accepted, given.note)
        if finding.criterion in self.met:
            return _Answer(self.name, True, "The criterion is now met.")
        if finding.objection and self.vote in (Vote.MERGE, Vote.REJECT):
            return _Answer(self.name, self.vote is Vote.MERGE, f"It now votes to {self.vote}.")
        # A builtin has the name of its lens, as a model has, but could never have raised what the model did.
        namesake = isinstance(finding, Prior) and self.name in finding.judged_by
        has_read = self.read is None or finding.path is None or finding.path in self.read or bool(finding.doubt)
        if self.analyser and has_read and not namesake:
            return _Answer(self.name, True, "It ran again and no longer reports this.")
        return _Answer(self.name, None, "")


def audit(policy: Policy, record: RoundRecord) -> list[AuditEntry]:
    """Earlier findings first, then any of this round's that a fixer's commits were to mend."""
    witnesses = _witnesses(record)
    fallback = [w for w in witnesses.values() if w.lens == policy.later_rounds.regression_lens]
    required = {a.reviewer for a in record.assignments if a.required and not a.trial}
    raised = {finding.id: finding for finding in record.findings if not finding.trial}
    personal = {
        one.finding: _Answer(who(one.by, one.by_kind, author=one.by_author), one.accepted, one.reason)
        for one in record.personal_answers
    }
    mended = mended_in_round(record)

    entries = []
    for prior in record.opening.profile.prior:
        again = raised.get(prior.id)
        if prior.status is Status.SETTLED or (again and again.settled):
            if again is None or again.settled:
                entries.append(_entry(prior, [], settled=True))
            continue
        answers = [
            witnesses[name].answer(prior) if name in witnesses else _Answer(name, None, "")
            for name in prior.raised_by
            if name in witnesses or name in required
        ]
        if prior.status is Status.UNTRIAGED:
            if again is None:
                entries.append(_entry(prior, [answer for answer in answers if answer.accepted]))
            continue
        is_claim_on_deferred = _audits_all(record) and prior.disposition is Route.DEFER
        if again and again.disposition and not again.disposition.audited and not is_claim_on_deferred:
            entries.append(_entry(prior, [], settled=True))
            continue
        if again:
            answers = [a for a in answers if a.accepted is False and a.note] or [
                _Answer(name, False, "Raised again.") for name in again.reviewers
            ]
        elif not answers:
            answers = [witness.answer(prior) for witness in fallback]
        if prior.reserved and _status(answers) == "accepted":
            answers = [_Answer("a person, who alone can dismiss it while the code is unchanged", None, "")]
        if prior.id in mended:
            answers = [mended[prior.id]]
        elif prior.id in personal and _status(answers) == "unanswered":
            answers = [personal[prior.id]]
        entries.append(_entry(prior, answers))

    audited = {entry.finding for entry in entries}
    return entries + [_entry(raised[key], [answer]) for key, answer in mended.items() if key in raised.keys() - audited]


def mended_in_round(record: RoundRecord) -> dict[str, _Answer]:
    """Findings that the gate, or the reviewer that raised them, accepts after the fixer's turn or an argument."""
    mended = {}
    findings = {finding.id: finding for finding in record.findings}
    applied = {fix.stage for fix in record.fixes if fix.applied}
    for assignment, report in record.reports(Stage.GATE)[-1:]:
        gate = _Witness([(assignment.model_copy(update={"analyser": False}), report)])
        priors = {prior.id: prior for prior in record.opening.profile.prior}
        for key in assignment.subjects:
            finding, prior = findings.get(key), priors.get(key)
            subject = finding or prior
            if subject is None:
                continue
            answer = gate.answer(subject)
            arguable = bool(finding and finding.must_fix and not finding.severity.serious)
            if record.rules_version > 1:
                arguable = arguable and len(answer.note.split()) >= _SHORTEST_ARGUMENT
            raised_again = finding and any(source.assignment == assignment.id for source in finding.sources)
            if answer.accepted and not raised_again and (arguable or Stage.FIX in applied):
                mended[key] = answer
    if Stage.POLISH in applied:
        for assignment in record.in_stage(Stage.CONFIRM):
            mended |= {
                key: _Answer(assignment.reviewer, True, "Confirmed after the fix.") for key in assignment.subjects
            }
    return mended


def unconfirmed(record: RoundRecord) -> list[str]:
    """Inline fixes whose reviewers did not confirm the fixer's commits."""
    findings = {finding.id: finding for finding in record.findings}
    return [
        key
        for assignment in record.in_stage(Stage.CONFIRM)
        for key in assignment.subjects
        if not (assignment.report and _confirms(assignment, assignment.report, findings[key]))
    ]


def _confirms(assignment: AssignmentRecord, report: Report, finding: FindingRecord) -> bool:
    if assignment.analyser:
        own = {(source.path, source.title) for source in finding.sources if source.reviewer == assignment.reviewer}
        return not any((observation.path, observation.title) in own for observation in report.findings)
    answers: list[AuditAnswer] = [answer for answer in report.audit if answer.finding == finding.id]
    return bool(answers) and all(answer.accepted for answer in answers)


def let_go(record: RoundRecord, priors: list[Prior]) -> set[str]:
    """Those of these findings, none of them raised again, that all their reviewers now accept."""
    witnesses = _witnesses(record)
    # The gate has yet to speak, and raises an unmet criterion again by itself.
    gates = {gate.name for gate in record.policy.with_role(Role.GATE)}
    return {
        prior.id
        for prior in priors
        if not prior.reserved
        if all(name in witnesses and witnesses[name].answer(prior).accepted for name in set(prior.raised_by) - gates)
    }


def owed_features(record: RoundRecord, status: str) -> list[AuditEntry]:
    """Where every resolution is audited, one that is refused is owed whatever its finding's disposition."""
    all_count = status == "refused" and _audits_all(record)
    return [
        entry
        for entry in record.audit
        if entry.status == status
        if entry.disposition is Route.FEATURE or (all_count and (entry.resolution or entry.disposition is Route.DEFER))
    ]


def _audits_all(record: RoundRecord) -> bool:
    return record.policy.later_rounds.audit == "all"


def _witnesses(record: RoundRecord) -> dict[str, _Witness]:
    by_name: dict[str, list[tuple[AssignmentRecord, Report]]] = {}
    if record.opening.scanned:
        scan = AssignmentRecord(reviewer=SCANNER, state=AssignmentState.REPORTED, analyser=True)
        by_name[SCANNER] = [(scan, Report())]
    for assignment, report in record.reports(*REVIEW_STAGES) + record.reports(Stage.GATE)[-1:]:
        by_name.setdefault(assignment.reviewer, []).append((assignment, report))
    return {name: _Witness(own) for name, own in by_name.items()}


def _status(answers: list[_Answer]) -> Literal["accepted", "refused", "unanswered"]:
    if any(answer.accepted is False for answer in answers):
        return "refused"
    return "accepted" if answers and all(answer.accepted for answer in answers) else "unanswered"


def _entry(finding: Prior | FindingRecord, answers: list[_Answer], *, settled: bool = False) -> AuditEntry:
    status = "settled" if settled else _status(answers)
    accepted = {"accepted": True, "refused": False}.get(status)
    deciding = [answer for answer in answers if answer.accepted is accepted]
    note = " ".join(dict.fromkeys(answer.note for answer in deciding if answer.note))
    if status == "unanswered":
        silent = ", ".join(answer.by for answer in deciding)
        note = f"No answer from {silent}." if silent else "No reviewer that could answer for it reported."
    return AuditEntry(
        finding=finding.id,
        accepted=accepted,
        status=status,
        title=finding.title,
        disposition=finding.disposition,
        note=note,
        answered_by=[] if accepted is None else [answer.by for answer in deciding],
        resolution=finding.resolution,
    )
