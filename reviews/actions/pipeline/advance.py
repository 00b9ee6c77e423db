"""Carrying out whatever the rules say is due in a round, until it has to wait."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from reviews.access import LEDGER
from reviews.actions.events import EventKind, announce
from reviews.actions.forge import forge
from reviews.actions.journal import Journal, on_round
from reviews.actions.pipeline.artifacts import move_head
from reviews.actions.pipeline.assignments import assign, end_overdue, start
from reviews.actions.pipeline.batch import current_appearances, proposal_rows
from reviews.actions.pipeline.closing import close
from reviews.actions.pipeline.fixes import take_fix
from reviews.actions.pipeline.joining import Joined, work_out_join
from reviews.actions.pipeline.large_rounds import end_of_journal, is_large, untouched_since
from reviews.actions.pipeline.seal import SealDraft, draft_seal
from reviews.actions.pipeline.stage_packets import stage_packets
from reviews.actions.pipeline.waking import wake
from reviews.models import Disposition, Fact, Round
from reviews.queries.rounds.checkouts import moved_by_fixer, present_head
from reviews.queries.rounds.record import build_record, open_assignments
from reviews.queries.snapshot import snapshot
from reviews.rules.deciding.next_step import Assign, Await, Step, TakeFix, next_step
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import RoundState, Stage

_MOST_TRIES = 3  # at working a step out without the lock


class _Due(NamedTuple):
    """A round's next step, with all of it that can be worked out by reading alone."""

    record: RoundRecord
    step: Step
    joined: Joined | None = None
    rows: Sequence[Fact] = ()
    seal: SealDraft | None = None


def advance_round(round: Round) -> None:
    """Safe to call at any time, any number of times."""
    asked = timezone.now()  # a report may be next in line for the lock, so the wait must not make it overdue
    with on_round(round, LEDGER, "advance_round") as journal:
        if round.is_live:
            follow_head(journal, round)
        goes_on = round.state == RoundState.RUNNING
        if goes_on:
            end_overdue(journal, round, asked)
            goes_on = _advance_while_quick(journal, round)
    while goes_on:
        goes_on = _take_long_step(round)
    if forge().push(round):
        advance_round(round)


def set_off(journal: Journal, round: Round) -> Round:
    """Announce a round that was just stored, and take its first steps."""
    journal.detail["round"] = round.pk
    announce(journal, EventKind.ROUND_OPENED, round)
    advance(journal, round)
    return round


def follow_head(journal: Journal, round: Round) -> None:
    """Cancel the round if its branch has moved."""
    round.artifact.refresh_from_db(fields=["head"])
    head = present_head(round)
    if head == round.revision.head or moved_by_fixer(round, head):
        return
    move_head(journal, round.artifact, head)
    round.refresh_from_db(fields=Round.lifecycle)


def advance(journal: Journal, round: Round) -> None:
    """The caller holds the ticket's lock. A large round is left to a worker, which needs the lock only to write."""
    if _advance_while_quick(journal, round):
        wake(round)


def _advance_while_quick(journal: Journal, round: Round) -> bool:
    """True if a long step is due."""
    if not is_large(round):
        while _carry_out(journal, round, _due(round)):
            pass
        return False
    if not open_assignments(round.pk).exists():
        return True
    # Whom a round waits for does not depend on its findings.
    step = next_step(round.policy, build_record(round, only=Q(pk=None)))
    if isinstance(step, Await):
        _await(journal, round, step.stage)
    return not isinstance(step, Await)


def _take_long_step(round: Round) -> bool:
    """True if another is due. What was worked out is written only if the ticket has not changed meanwhile."""
    tries = 0
    while True:
        tries += 1
        with snapshot():
            round.refresh_from_db(fields=Round.lifecycle)
            if round.state != RoundState.RUNNING:
                return False
            seen, due = end_of_journal(round), _due(round, ahead=True)
        with on_round(round, LEDGER, "advance_round") as journal:
            if round.is_live:
                follow_head(journal, round)
            if round.state != RoundState.RUNNING:
                return False
            if untouched_since(round, seen):
                return _carry_out(journal, round, due)
            if tries == _MOST_TRIES:
                return _carry_out(journal, round, _due(round))


def _due(round: Round, *, ahead: bool = False) -> _Due:
    record = build_record(round, with_digests=ahead)
    match step := next_step(round.policy, record):
        case "join":
            return _Due(record, step, joined=work_out_join(round, record))
        case "propose":
            return _Due(record, step, rows=proposal_rows(round, record))
        case "take_proposals":
            return _Due(record, step, rows=_proposals_taken(round, record))
    return _Due(record, step, seal=draft_seal(record) if ahead and step == "close" else None)


def _carry_out(journal: Journal, round: Round, due: _Due) -> bool:
    """True if the round can go on."""
    match step := due.step:
        case Assign(tasks):
            assign(journal, round, tasks, stage_packets(journal, round, due.record, tasks))
        case Await(stage):
            _await(journal, round, stage)
            return False
        case TakeFix():
            if not take_fix(journal, round, step):
                wake(round)
                return False
        case "join":
            assert due.joined
            due.joined.write(journal, round)
        case "propose" | "take_proposals":
            journal.add_all(list(due.rows))
        case "triage":
            journal.change(round, state=RoundState.TRIAGE)
            announce(journal, EventKind.BATCH_WAITING, round, findings=len(due.record.findings))
        case "close":
            close(journal, round, due.record, due.seal)
    return round.state == RoundState.RUNNING


def _await(journal: Journal, round: Round, stage: Stage) -> None:
    round.stage = stage
    round.save(update_fields=["stage"])
    waiting = [assignment for assignment in open_assignments(round.pk) if assignment.stage == stage]
    # The ledger's own reviewers start their clocks when a worker takes them up.
    start(journal, round, [assignment for assignment in waiting if assignment.account])
    if any(not assignment.account for assignment in waiting):
        wake(round)


def _proposals_taken(round: Round, record: RoundRecord) -> list[Disposition]:
    appearances = current_appearances(round)
    undecided = [finding for finding in record.findings if finding.disposition is None]
    return [
        Disposition(appearance_id=appearances[f.id], route=f.proposed or "", by_person=False, actor=LEDGER.name)
        for f in undecided
    ]
