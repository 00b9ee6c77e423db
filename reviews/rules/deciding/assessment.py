"""What the verifier, the scorer, the adjudicator and the gate are asked, and what their answers amount to."""

from collections.abc import Mapping

from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import REVIEW_STAGES, CriterionRecord, FindingRecord, RoundRecord
from reviews.rules.record.report import Report, Ruling, Score
from reviews.rules.vocabulary import CriterionStatus, ReviewerKind, Route, RulingKind, Severity, Stage, Vote


def with_assessments(findings: list[FindingRecord], record: RoundRecord) -> list[FindingRecord]:
    """Each with what the round's verifier, scorers and adjudicator said of it."""
    said: dict[str, Mapping[str, Ruling | Score]] = {
        "verification": rulings_of(record, Stage.VERIFY),
        "score": scores_of(record),
        "ruling": rulings_of(record, Stage.ADJUDICATE),
    }
    if not any(said.values()) and not any(one.score or one.ruling or one.verification for one in findings):
        return findings
    return [one.model_copy(update={name: by_id.get(one.id) for name, by_id in said.items()}) for one in findings]


def scores_of(record: RoundRecord) -> dict[str, Score]:
    """A finding's own, second score wins over its first. Between scorers, the higher wins."""
    answers = [
        (assignment.attempt > 1, score.confidence, score)
        for assignment, report in record.reports(Stage.SCORE)
        for score in report.scores
        if score.finding in assignment.subjects
    ]
    return {score.finding: score for *_, score in sorted(answers, key=lambda answer: answer[:2])}


def rulings_of(record: RoundRecord, stage: Stage) -> dict[str, Ruling]:
    """Of two rulings on one concern, the one that is harder on the change stands."""
    weight = [RulingKind.UNFOUNDED, RulingKind.UNCERTAIN, RulingKind.VALID]
    rulings = [
        ruling
        for assignment, report in record.reports(stage)
        for ruling in report.rulings
        if stage is Stage.ADJUDICATE or ruling.finding in assignment.subjects
    ]
    return {ruling.finding: ruling for ruling in sorted(rulings, key=lambda ruling: weight.index(ruling.ruling))}


def is_open_question(finding: FindingRecord) -> bool:
    """Whether assessors have anything to say about it."""
    return not (finding.trial or finding.settled or finding.refuted)


def is_scorable(finding: FindingRecord) -> bool:
    return is_open_question(finding) and not _is_fact(finding)


def opinions(record: RoundRecord) -> list[FindingRecord]:
    """The findings that only models and bots raised. What an analyser saw or a person said is not theirs to weigh."""
    firm = {a.reviewer for a in record.assignments if a.analyser or a.person or a.kind is ReviewerKind.FORGE}
    return [f for f in record.findings if is_scorable(f) and f.reviewers and firm.isdisjoint(f.reviewers)]


def to_verify(record: RoundRecord) -> list[FindingRecord]:
    """One that is owed from an earlier round is the audit's to clear."""
    serious = [finding for finding in opinions(record) if finding.severity.serious]
    return [finding for finding in serious if not (finding.earlier and finding.earlier.disposition.audited)]


def _is_fact(finding: FindingRecord) -> bool:
    """An unmet criterion, a vote and what the scan saw are not matters of confidence."""
    return finding.criterion is not None or finding.objection or finding.scanned


def below_threshold(policy: Policy, finding: FindingRecord) -> int | None:
    confidence = finding.score.confidence if finding.score else finding.confidence
    if policy.scoring.enabled and not _is_fact(finding) and confidence and confidence < policy.scoring.threshold:
        return confidence
    return None


def dissents(report: Report) -> bool:
    unmet = any(answer.status is not CriterionStatus.MET for answer in report.criteria)
    return unmet or report.vote in (Vote.REVISE, Vote.REJECT)


def voters(policy: Policy, record: RoundRecord) -> set[str]:
    """Only the panel votes. A vote in an assessor's report counts for nothing."""
    return {a.reviewer for a, report in record.reports(*REVIEW_STAGES) if policy.takes_votes and report.vote}


def concerns(policy: Policy, record: RoundRecord) -> list[FindingRecord]:
    """The findings that go before the adjudicator."""
    if not policy.adjudication.enabled:
        return []
    voted = voters(policy, record)
    dissenters = {a.reviewer for a, report in record.reports(*REVIEW_STAGES) if dissents(report)} & voted
    gates = {a.reviewer for a in record.in_stage(Stage.GATE)}

    def is_concern(finding: FindingRecord) -> bool:
        raisers = set(finding.reviewers) - gates
        if not raisers or finding.scanned or (finding.alert and not finding.in_scope):
            return False
        # One that an earlier round left open is still owed its ruling.
        if raisers & dissenters or (finding.carried and finding.severity.serious):
            return True
        # A blocker beside a merge vote contradicts it. Without a vote, whatever would block is dissent.
        would_block = policy.routing.in_scope.route(finding.severity) is Route.FEATURE
        return finding.in_scope and (finding.severity is Severity.BLOCKER or (would_block and not raisers <= voted))

    return [f for f in record.findings if is_open_question(f) and not below_threshold(policy, f) and is_concern(f)]


def last_gate_report(record: RoundRecord) -> Report | None:
    reports = record.reports(Stage.GATE)
    return reports[-1][1] if reports else None


def judged_criteria(record: RoundRecord) -> list[CriterionRecord]:
    """The gate's last word on each criterion, else the panel's least favourable one."""
    texts = {criterion.number: criterion.text for criterion in record.opening.criteria}
    order = list(CriterionStatus)
    answers = [
        CriterionRecord(**dict(answer), text=texts.get(answer.number, ""), judged_by=assignment.reviewer)
        for assignment, report in record.reports(Stage.GATE)[-1:] or record.reports(*REVIEW_STAGES)
        for answer in report.criteria
    ]
    worst = {answer.number: answer for answer in sorted(answers, key=lambda answer: order.index(answer.status))}
    return [worst[number] for number in sorted(worst)]
