"""The round record, from the rows or from its seal."""

import json
from collections import defaultdict
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from reviews import models
from reviews.models import Round
from reviews.queries.findings import BATCH_ORDER, finding_records
from reviews.queries.rounds.checkouts import is_stale
from reviews.rules.deciding.assessment import judged_criteria, with_assessments
from reviews.rules.deciding.audit import audit
from reviews.rules.deciding.coverage import integrity, running_long, telemetry, unread_files
from reviews.rules.deciding.next_step import skipped_stages
from reviews.rules.deciding.verdict import summary
from reviews.rules.record import record as shapes
from reviews.rules.record import stored
from reviews.rules.record.record import AssignmentRecord, RoundRecord
from reviews.rules.record.report import Report, Usage
from reviews.rules.record.sealing import content_digest
from reviews.rules.text import digest
from reviews.rules.vocabulary import AssignmentState, RoundState, Stage
from reviews.secrets.values import without_secrets


def rounds() -> QuerySet[Round]:
    """Rounds with their repository, ticket, seat, artifact and revision, which nearly every caller goes on to read."""
    return Round.objects.select_related("repository", "ticket", "generation__seat__ticket", "artifact", "revision")


def round_by_id(id: int) -> Round | None:
    return rounds().filter(pk=id).first()


def open_assignments(round_id: int) -> QuerySet[models.Assignment]:
    return models.Assignment.objects.filter(round=round_id, state=AssignmentState.OPEN).order_by("id")


def round_record(round: Round) -> RoundRecord:
    """What anyone with a role may see: no report until the review stage has closed."""
    return RoundRecord.model_validate(_document(round))


def record_document(round: Round) -> dict[str, Any]:
    """The record as JSON, which `verify` can check offline."""
    document = _document(round)
    return document | {"digest": content_digest(document)}


def _document(round: Round) -> dict[str, Any]:
    """A finished round's is its seal's, so it reads the same under every later release."""
    seal = None if round.is_live else round.seals.select_related("record").order_by("id").last()
    if seal is None:
        document = as_shown(build_record(round, with_reports=round.review_closed))
    else:
        entry = models.Entry.objects.get(repository=round.repository_id, sequence=seal.sequence)
        proof = {"sequence": entry.sequence, "hash": entry.hash, "previous": entry.previous, "entry": entry.text}
        # The seal's keys are sorted; people find the record's own order easier.
        sealed = json.loads(seal.record.text)
        document = {key: sealed[key] for key in RoundRecord.model_fields if key in sealed} | sealed
        document["checkpoint"] = {"repository": round.repository.name, **proof}
    raws = dict(_raw_replies(round.pk)) if round.review_closed else {}
    for assignment in document["assignments"]:
        assignment["raw"] = raws.get(assignment["id"])
    return document | {"stale": is_stale(round)}


def as_shown(record: RoundRecord) -> dict[str, Any]:
    """All else was masked on entry. The policy could not be, since its commands run as they are written."""
    return record.model_copy(update={"policy": without_secrets(record.policy)}).model_dump(mode="json")


def build_record(
    round: Round,
    *,
    with_reports: bool = True,
    with_digests: bool = False,
    only: Q | None = None,
    earlier: RoundRecord | None = None,
) -> RoundRecord:
    """Every fact of a round, from its rows. Only actions may ask for reports while the review stage is open.

    `only` makes it an outline for a page: just these findings, and no observations or work items.
    `earlier` spares reading the findings and assignments again, where neither has changed since.
    """
    policy, opening = round.policy, round.opening
    # Until the review stage closes there are no findings or decisions to look for.
    if earlier:
        findings, assignments = [*earlier.findings, *earlier.superseded], earlier.assignments
    else:
        findings = _findings(round, only or Q()) if round.review_closed else []
        assignments = assignment_records(round, with_reports=with_reports, with_digests=with_digests, whole=not only)
    record = RoundRecord(
        id=round.pk,
        repository=round.repository.name,
        ticket=round.ticket.number,
        surface=round.generation.seat.surface,
        seat=round.generation.key,
        round=round.number,
        retry_of=round.retry_of_id,
        artifact=shapes.ArtifactRecord(id=round.artifact_id, kind=round.artifact.kind, name=round.artifact.name),
        base=round.revision.base,
        head=round.revision.head,
        state=round.state,
        tier=opening.roster.tier,
        risk=opening.roster.risk,
        assignments=assignments,
        findings=[finding for finding in findings if not finding.superseded],
        superseded=[finding for finding in findings if finding.superseded],
        fixes=[shapes.FixRecord.model_validate_json(fix.body) for fix in round.fixes.order_by("id")],
        opened=shapes.Act(by=round.opened_by, at=round.created_at),
        policy=policy,
        opening=opening,
        packet_digest=round.packet_digest,
        **(_decisions(round, whole=not only) | _verdicts(round) if round.review_closed else {}),
    )
    return _derived(record, reviewed=with_reports and round.review_closed)


def _findings(round: Round, only: Q) -> list[shapes.FindingRecord]:
    return list(finding_records(round.appearances.filter(only).order_by(*BATCH_ORDER)).values())


def assignment_records(
    round: Round, *, with_reports: bool, with_digests: bool = False, whole: bool = True
) -> list[AssignmentRecord]:
    rows = list(round.assignments.select_related("report").order_by("id"))
    observations = defaultdict(list)
    if with_reports and whole and (reports := [row.report_id for row in rows if row.report_id]):
        seen = models.Observation.objects.filter(report__in=reports).order_by("index")
        for report, body in seen.values_list("report", "body"):
            observations[report].append(stored.observation(body))
    raws = dict(_raw_replies(round.pk)) if with_digests else {}
    retagged = {row.reviewer for row in rows if row.stage == Stage.RETAG and row.state == AssignmentState.REPORTED}
    records = []
    for row in rows:
        fields = {
            name: getattr(row, name)
            for name in AssignmentRecord.model_fields
            if name != "report" and hasattr(row, name)
        }
        fields["void"] = row.reviewer in retagged and row.stage in (Stage.REVIEW, Stage.SIMPLIFY)
        seconds = (row.ended_at - row.started_at).total_seconds() if row.ended_at and row.started_at else None
        fields["usage"] = _usage(row.report, seconds)
        if row.report and with_reports:
            fields |= {"analyser": row.report.analyser, "read": row.report.read, "new_head": row.report.new_head}
            fields["stderr"] = row.report.stderr or ""
            fields["raw_digest"] = digest(raws[row.pk]) if with_digests else None
            if row.report.body:
                fields["report"] = Report.model_validate(
                    stored.report(row.report.body) | {"findings": observations[row.report.pk]}
                )
        elif row.report:
            # A cause may quote the reply.
            fields["cause"] = row.cause and "The cause is shown when the review stage closes."
        records.append(AssignmentRecord.model_validate(fields))
    return records


def _raw_replies(round_id: int) -> QuerySet[models.Assignment, tuple[int, Any]]:
    return models.Assignment.objects.filter(round=round_id).values_list("id", "report__raw__text")


def _usage(report: models.Report | None, seconds: float | None) -> Usage:
    if report is None:
        return Usage(seconds=seconds)
    counts = {"input_tokens": report.input_tokens, "output_tokens": report.output_tokens}
    return Usage(seconds=seconds, model=report.model or None, family=report.family or None, cost=report.cost, **counts)


def _decisions(round: Round, *, whole: bool) -> dict[str, Any]:
    triages = round.triages.order_by("id")
    answers = round.personal_answers.select_related("finding").order_by("id")
    choice = round.escalation_choices.order_by("id").last()
    ended = round.state in (RoundState.CANCELLED, RoundState.VOID)
    cancellation = models.Cancellation.objects.filter(round=round).first() if ended else None
    voiding = models.Voiding.objects.filter(round=round).first() if ended else None
    items = (
        round.work_items.filter(ticket=round.ticket_id).select_related("finding").order_by("number") if whole else ()
    )
    return {
        "triage": [row.in_record(decision=row.decision, changed=row.changed) for row in triages],
        "personal_answers": [
            row.in_record(finding=row.finding.key, accepted=row.accepted, by_author=bool(row.by_author))
            for row in answers
        ],
        "escalation": choice and choice.in_record(choice=choice.choice),
        "cancelled": cancellation and cancellation.in_record(),
        "void": voiding and voiding.in_record(),
        "work_items": [
            {
                "number": item.number,
                "title": item.title,
                "finding": item.finding.key,
                "round": round.number,
                "parent": item.parent,
            }
            for item in items
        ],
    }


def _verdicts(round: Round) -> dict[str, Any]:
    rows = list(round.verdicts.select_related("override").order_by("id"))
    issued = [shapes.IssuedVerdict.model_validate(stored.verdict(row.body) | {"at": row.created_at}) for row in rows]
    if not issued or round.is_live:
        return {"verdicts": issued}
    fields = {name: value for name, value in issued[-1] if name != "at"}
    if override := getattr(rows[-1], "override", None):
        details = {"head": override.head, "computed": rows[-1].outcome, "waived": override.waived}
        fields["override"] = override.in_record(**details, by_author=override.by_author)
    return fields | {"verdicts": issued, "summary": summary(issued[-1].reasons)}


def _derived(record: RoundRecord, *, reviewed: bool) -> RoundRecord:
    update: dict[str, Any] = {"telemetry": telemetry(record.assignments), "skipped": record.opening.roster.skipped}
    if record.state is RoundState.RUNNING and (notice := running_long(record.policy, record, timezone.now())):
        update["warnings"] = [shapes.Reason(rule="budget", message=notice)]
    if not reviewed:
        return record.model_copy(update=update)
    joined: dict[int, int] = defaultdict(int)
    for finding in record.findings:
        for source in finding.sources:
            joined[source.assignment] += 1
    record = record.model_copy(
        update={
            "findings": with_assessments(record.findings, record),
            "assignments": [
                a.model_copy(update={"out_of_scope": len(a.report.findings) - joined[a.id]})
                if a.joined and a.report and a.analyser
                else a
                for a in record.assignments
            ],
        }
    )
    if record.verdicts:
        update["skipped"] = update["skipped"] + skipped_stages(record.policy, record)
    update |= {"unread": [file.path for file in unread_files(record)], "criteria": judged_criteria(record)}
    update["integrity"] = record.integrity or integrity(record)
    return record.model_copy(update=update | {"audit": audit(record.policy, record)})
