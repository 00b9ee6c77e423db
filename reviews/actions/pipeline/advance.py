"""Carrying out whatever the rules say is due in a round, until it has to wait."""

from reviews.access import LEDGER
from reviews.actions.events import EventKind, announce
from reviews.actions.forge import forge
from reviews.actions.journal import Journal, on_round
from reviews.actions.pipeline.artifacts import move_head
from reviews.actions.pipeline.assignments import assign, end_overdue, start
from reviews.actions.pipeline.batch import current_appearances, write_proposals
from reviews.actions.pipeline.closing import close
from reviews.actions.pipeline.fixes import take_fix
from reviews.actions.pipeline.joining import join_reports
from reviews.actions.pipeline.stage_packets import stage_packets
from reviews.actions.pipeline.waking import wake
from reviews.models import Disposition, Round
from reviews.queries.rounds.checkouts import moved_by_fixer, present_head
from reviews.queries.rounds.record import build_record, open_assignments
from reviews.rules.deciding.next_step import Assign, Await, TakeFix, next_step
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import RoundState, Stage


def advance_round(round: Round) -> None:
    """Safe to call at any time, any number of times."""
    with on_round(round, LEDGER, "advance_round") as journal:
        if round.is_live:
            follow_head(journal, round)
        if round.state == RoundState.RUNNING:
            end_overdue(journal, round)
            advance(journal, round)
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
    """The caller holds the ticket's lock."""
    while True:
        record = build_record(round)
        match step := next_step(round.policy, record):
            case Assign(tasks):
                assign(journal, round, tasks, stage_packets(journal, round, record, tasks))
            case Await(stage):
                return _await(journal, round, stage)
            case TakeFix():
                if not take_fix(journal, round, step):
                    return wake(round)
            case "join":
                join_reports(journal, round, record)
            case "propose":
                write_proposals(journal, round, record)
            case "take_proposals":
                _take_proposals(journal, round, record)
            case "triage":
                journal.change(round, state=RoundState.TRIAGE)
                announce(journal, EventKind.BATCH_WAITING, round, findings=len(record.findings))
                return None
            case "close":
                return close(journal, round, record)


def _await(journal: Journal, round: Round, stage: Stage) -> None:
    round.stage = stage
    round.save(update_fields=["stage"])
    waiting = [assignment for assignment in open_assignments(round.pk) if assignment.stage == stage]
    # The ledger's own reviewers start their clocks when a worker takes them up.
    start(journal, round, [assignment for assignment in waiting if assignment.account])
    if any(not assignment.account for assignment in waiting):
        wake(round)


def _take_proposals(journal: Journal, round: Round, record: RoundRecord) -> None:
    appearances = current_appearances(round)
    undecided = [finding for finding in record.findings if finding.disposition is None]
    rows = [
        Disposition(appearance_id=appearances[f.id], route=f.proposed or "", by_person=False, actor=LEDGER.name)
        for f in undecided
    ]
    journal.add_all(rows)
