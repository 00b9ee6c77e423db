"""One report from the reports on the parts of a change. Where parts differ, the more doubtful answer stands."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from reviews.rules.record.report import Report
from reviews.rules.vocabulary import CriterionStatus, RulingKind, Vote

T = TypeVar("T")
# A part calls a criterion missing when other files may meet it, and partial when it saw it done wrongly.
_CRITERIA = [CriterionStatus.PARTIAL, CriterionStatus.MET, CriterionStatus.MISSING]
_RULINGS = [RulingKind.VALID, RulingKind.UNCERTAIN, RulingKind.UNFOUNDED]
_VOTES = [Vote.REJECT, Vote.REVISE, None, Vote.MERGE]
# Tests are in some parts only, so the others' "absent" says nothing.
_GRADES = {"weak": 0, "adequate": 1, "good": 2, "absent": 3, "not_needed": 4}


def merge(reports: list[Report]) -> Report:
    if len(reports) == 1:
        return reports[0]
    found = (observation.model_copy(update={"index": 0}) for report in reports for observation in report.findings)
    distinct = {observation.model_dump_json(): observation for observation in found}.values()
    against = [said for report in reports for said in report.dissents]
    grades = (grade for report in reports for grade in report.test_quality.items())
    return Report(
        vote=min((report.vote for report in reports), key=_VOTES.index),
        summary=" ".join(dict.fromkeys(report.summary for report in reports if report.summary)),
        confidence=min((report.confidence for report in reports if report.confidence), default=None),
        findings=[each.model_copy(update={"index": index}) for index, each in enumerate(distinct)],
        dissents=[said.model_copy(update={"index": index}) for index, said in enumerate(against, len(distinct))],
        audit=_one_each((a for r in reports for a in r.audit), lambda a: a.finding, lambda a: a.accepted),
        criteria=_one_each(
            (c for r in reports for c in r.criteria), lambda c: c.number, lambda c: _CRITERIA.index(c.status)
        ),
        scores=_one_each((s for r in reports for s in r.scores), lambda s: s.finding, lambda s: -s.confidence),
        rulings=_one_each(
            (x for r in reports for x in r.rulings), lambda x: x.finding, lambda x: _RULINGS.index(x.ruling)
        ),
        test_quality=dict(_one_each(grades, lambda grade: grade[0], lambda grade: _GRADES.get(grade[1], 0))),
        coverage_plausible=min(
            (r.coverage_plausible for r in reports if r.coverage_plausible is not None), default=None
        ),
        unread=list(dict.fromkeys(path for report in reports for path in report.unread)),
        escalate=any(report.escalate for report in reports),
        scope_overflow=list(dict.fromkeys(path for report in reports for path in report.scope_overflow)),
    )


def _one_each(answers: Iterable[T], subject: Callable[[T], Hashable], rank: Callable[[T], int]) -> list[T]:
    kept: dict[Hashable, T] = {}
    for answer in answers:
        kept[subject(answer)] = min(kept.get(subject(answer), answer), answer, key=rank)
    return list(kept.values())
