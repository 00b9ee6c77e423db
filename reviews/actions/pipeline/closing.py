"""The verdict, and what follows from it."""

from django.db.models import Max
from django.utils import timezone

from reviews.actions.events import EventKind, announce
from reviews.actions.journal import Journal
from reviews.actions.pipeline.assignments import end_open
from reviews.actions.pipeline.seal import SealDraft, seal
from reviews.models import Audit, Round, Verdict, WorkItem
from reviews.queries.rounds.record import build_record
from reviews.rules.deciding.audit import mended_in_round
from reviews.rules.deciding.grounds.findings import FEW_MAJORS
from reviews.rules.deciding.owed import is_contested, open_features
from reviews.rules.deciding.verdict import decide
from reviews.rules.record.record import RULES_VERSION, FindingRecord, FixRecord, RoundRecord
from reviews.rules.vocabulary import ArtifactKind, AssignmentState, BackInScope, RoundState


def close(journal: Journal, round: Round, record: RoundRecord | None = None, draft: SealDraft | None = None) -> None:
    """Issue the verdict, for the first time or again. The caller holds the ticket's lock, and `record` is current."""
    if not (record and round.review_closed) or any(a.state is AssignmentState.OPEN for a in record.assignments):
        end_open(journal, round, "It never started: the round ended before its turn.")
        round.review_closed = True
        record, draft = build_record(round), None
    # A verdict that is issued again is issued under today's rules, whichever gave the first.
    verdict = decide(round.policy, record.model_copy(update={"rules_version": RULES_VERSION}))
    journal.add(Verdict(round=round, outcome=verdict.outcome, body=verdict.model_dump_json()))
    pks = dict(round.seat.findings.values_list("key", "pk")) if record.audit or record.findings else {}
    journal.add_all(_audit_rows(round, record, pks))
    if (
        (untaken := _fixes_off_branch(record))
        and round.artifact.kind != ArtifactKind.PULL_REQUEST
        and not record.verdicts
    ):
        # The verdict is for commits that the branch lacks, so it is stale until somebody takes them.
        journal.change(round.artifact, head=untaken[0].old_head)
    features = [f for f in open_features(record) if f.disposition and not is_contested(f, record)]
    if any(reason.rule == FEW_MAJORS for reason in verdict.reasons) and not verdict.revision_request:
        features = []  # they are only commented on
    add_work_items(journal, round, [(pks[f.id], f.title, _remedied(record, f)) for f in features])
    used = record.telemetry
    journal.change(
        round,
        state=RoundState.CLOSED,
        review_closed=True,
        outcome=verdict.outcome,
        integrity=verdict.integrity,
        closed_at=timezone.now(),
        seconds=float(used.seconds),
        tokens=used.tokens,
        cost=used.cost,
    )
    announce(journal, EventKind.VERDICT, round, outcome=verdict.outcome)
    seal(journal, round, draft)


def add_work_items(journal: Journal, round: Round, features: list[tuple[int, str, str]]) -> None:
    """For each finding's key in the database, its title, and the earlier finding whose remedy raised it, if any."""
    if not features:
        return
    items = round.ticket.work_items
    taken = set(items.values_list("finding", flat=True))
    parents = dict(items.filter(finding__seat=round.seat_id).values_list("finding__key", "number"))
    last = items.aggregate(last=Max("number"))["last"] or 0
    rows = [
        WorkItem(
            ticket_id=round.ticket_id,
            number=number,
            title=title,
            round=round,
            finding_id=finding,
            parent=f"work item {parents[remedied]}" if remedied in parents else f"ticket {round.ticket.number}",
        )
        for number, (finding, title, remedied) in enumerate((one for one in features if one[0] not in taken), last + 1)
    ]
    journal.add_all(rows)


def _fixes_off_branch(record: RoundRecord) -> list[FixRecord]:
    return [fix for fix in record.fixes if fix.applied and fix.ref]


def _audit_rows(round: Round, record: RoundRecord, pks: dict[str, int]) -> list[Audit]:
    """What was mended by commits that may never reach the branch stays owed, and the next round asks again."""
    provisional = mended_in_round(record) if _fixes_off_branch(record) else {}
    return [
        Audit(
            round=round,
            finding_id=pks[entry.finding],
            accepted=None if entry.finding in provisional else entry.accepted,
            status=entry.status,
            note=entry.note,
            answered_by=entry.answered_by,
        )
        for entry in record.audit
    ]


def _remedied(record: RoundRecord, finding: FindingRecord) -> str:
    if not any(source.back_in_scope is BackInScope.REMEDY_TOUCHED for source in finding.sources):
        return ""
    nearby = [prior for prior in record.opening.profile.prior if prior.path == finding.path and prior.id != finding.id]
    return min(nearby, key=lambda prior: abs((prior.line or 0) - (finding.line or 0))).id if nearby else ""
