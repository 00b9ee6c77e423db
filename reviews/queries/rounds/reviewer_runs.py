"""How each reviewer's latest assignments ended."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from reviews.models import Assignment, Repository, Round
from reviews.rules.vocabulary import AssignmentState, RoundState

_LATEST = 1_000


@dataclass
class Runs:
    last: Assignment
    total: int = 0
    reported: int = 0


def recent_runs(repositories: QuerySet[Repository]) -> dict[str, Runs]:
    """By reviewer name, among the latest assignments of rounds that were left to finish their review."""
    finished = Round.objects.filter(
        pk=OuterRef("round"), repository__in=repositories, state__in=[RoundState.TRIAGE, RoundState.CLOSED]
    )
    ended = Assignment.objects.filter(Exists(finished), reused=False, started_at__isnull=False)
    runs: dict[str, Runs] = {}
    for one in ended.only("reviewer", "state", "cause", "ended_at", "round").order_by("-id")[:_LATEST]:
        own = runs.setdefault(one.reviewer, Runs(one))
        own.total += 1
        own.reported += one.state == AssignmentState.REPORTED
    return runs
