"""Creating, starting and ending assignments. The caller holds the ticket's lock."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from reviews.actions.events import EventKind, announce
from reviews.actions.journal import Journal
from reviews.models import Assignment, Round
from reviews.queries.rounds.record import assignment_records, open_assignments
from reviews.rules.deciding.coverage import telemetry
from reviews.rules.deciding.next_step import Task
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.vocabulary import AssignmentState, Role

_IN_FLIGHT = timedelta(seconds=2)  # for a remote report that came at the last moment to be read and stored


def assign(journal: Journal, round: Round, tasks: list[Task], packets: list[int] | None = None) -> list[Assignment]:
    """`packets` has each task's own packet, where it is not the round's."""
    accounts = [task.reviewer.remote for task in tasks if task.reviewer.remote]
    people = _people_among(accounts) if accounts else set()
    rows = [
        Assignment(
            round=round,
            reviewer=task.reviewer.name,
            role=task.reviewer.role,
            kind=task.reviewer.kind,
            lens=task.reviewer.lens,
            account=task.reviewer.remote or "",
            person=task.reviewer.remote in people,
            stage=task.stage,
            attempt=task.attempt,
            required=_is_required(task.reviewer),
            trial=task.reviewer.trial,
            subjects=task.subjects,
            packet_blob_id=packet,
        )
        for task, packet in zip(tasks, packets or [round.packet_blob_id] * len(tasks), strict=True)
    ]
    return journal.add_all(rows)


def _is_required(reviewer: Reviewer) -> bool:
    """Without its assessor a policy is not the one that was asked for. Without a verifier, the findings just stand."""
    if reviewer.trial or reviewer.role is Role.VERIFIER:
        return False
    return reviewer.required or reviewer.role is not Role.REVIEWER


def _people_among(accounts: list[str]) -> set[str]:
    people = User.objects.filter(username__in=accounts).exclude(account__is_bot=True)
    return set(people.values_list("username", flat=True))


def start(journal: Journal, round: Round, assignments: list[Assignment]) -> None:
    """Set the deadlines, which are never extended."""
    waiting = [assignment for assignment in assignments if assignment.started_at is None]
    if not waiting:
        return
    used = telemetry([a for a in assignment_records(round, with_reports=False) if not a.trial]).seconds
    budget_left = max(1.0, round.policy.budget.stop_minutes * 60 - used)
    now = timezone.now()
    given = defaultdict(list)
    for assignment in waiting:
        seconds = round.policy.reviewer(assignment.reviewer).seconds
        given[seconds if assignment.person else min(seconds, budget_left)].append(assignment)
    for seconds, alike in given.items():
        journal.change_all(alike, started_at=now, deadline=now + timedelta(seconds=seconds))
    for assignment in waiting:
        if assignment.account:
            announce(journal, EventKind.ASSIGNMENT_OPENED, round, assignment=assignment.pk, account=assignment.account)


def end(journal: Journal, assignment: Assignment, state: AssignmentState, cause: str) -> None:
    now = timezone.now()
    journal.change(assignment, state=state, cause=cause, ended_at=min(now, assignment.deadline or now))


def end_open(journal: Journal, round: Round, cause: str) -> None:
    for assignment in open_assignments(round.pk):
        end(journal, assignment, AssignmentState.MISSING, cause)


def end_overdue(journal: Journal, round: Round, now: datetime) -> None:
    for assignment in open_assignments(round.pk):
        cutoff = now - _IN_FLIGHT if assignment.account else now
        if not (assignment.started_at and assignment.deadline and assignment.deadline < cutoff):
            continue
        seconds = (assignment.deadline - assignment.started_at).total_seconds()
        end(journal, assignment, AssignmentState.MISSING, f"No report came within its deadline of {seconds:g} seconds.")
