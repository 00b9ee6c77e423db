"""A round for its pages: everything but its findings, which are read a page at a time."""

from django.db.models import Count, Q, QuerySet

from reviews.models import Appearance, Observation, Round, Source
from reviews.queries.findings import finding_records
from reviews.queries.rounds.checkouts import is_stale
from reviews.queries.rounds.record import build_record
from reviews.rules.deciding.assessment import with_assessments
from reviews.rules.record import phrases
from reviews.rules.record.record import AuditEntry, FindingRecord, RoundRecord
from reviews.rules.vocabulary import Stage


def outline(round: Round) -> RoundRecord:
    """No findings and no audit, and no report until the review stage has closed."""
    record = build_record(round, with_reports=round.review_closed, only=Q(pk__in=[]))
    return record.model_copy(update={"stale": is_stale(round), "audit": []})


def roster_summaries(round: Round, record: RoundRecord) -> dict[int, str]:
    """What each assignment of an outline came to, by its id."""
    observed = _counts(Observation.objects.filter(report__assignments__round=round), "report__assignments")
    joined = _counts(Source.objects.filter(assignment__round=round, appearance__supersession=None), "assignment")
    summaries = {}
    for one in record.assignments:
        count = observed.get(one.id, 0)
        aside = count - joined.get(one.id, 0) if one.joined and one.analyser else 0
        summaries[one.id] = phrases.what_it_did(one.model_copy(update={"out_of_scope": aside}), count)
    return summaries


def assessed(appearances: QuerySet[Appearance], record: RoundRecord) -> dict[int, FindingRecord]:
    """`finding_records`, with the scores and rulings of their round's outline."""
    findings = finding_records(appearances)
    return dict(zip(findings, with_assessments(list(findings.values()), record), strict=True))


def audit_entries(round: Round, record: RoundRecord) -> list[AuditEntry]:
    """As its verdict stored them. Before a verdict they are worked out, from the findings that bear on them."""
    if not round.review_closed:
        return []
    priors = {prior.id: prior for prior in record.opening.profile.prior}
    if record.outcome is None:
        asked = [key for a in record.assignments if a.stage in (Stage.GATE, Stage.CONFIRM) for key in a.subjects]
        bearing = ~Q(finding__round=round) | Q(finding__key__in=asked)
        return build_record(round, only=bearing).audit if priors or asked else []
    columns = ("finding__key", "accepted", "status", "note", "answered_by")
    newest = {key: answer for key, *answer in round.audits.order_by("id").values_list(*columns)}
    return [
        AuditEntry.model_validate(
            dict(zip(columns[1:], answer, strict=True))
            | {"finding": key}
            | (priors[key].model_dump(include={"title", "disposition", "resolution"}) if key in priors else {})
        )
        for key, answer in newest.items()
    ]


def _counts(rows: QuerySet[Observation] | QuerySet[Source], column: str) -> dict[int, int]:
    return dict(rows.order_by().values_list(column).annotate(Count("id")))
