"""A running round's progress, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.utils import timezone

from reviews.models import Assignment, Round
from reviews.rules.text import inert
from reviews.rules.vocabulary import AssignmentState


@contextmanager
def live_progress() -> Iterator[Callable[[Round], None]]:
    """A table that updates in place on a terminal; elsewhere a line for each change."""
    if not sys.stderr.isatty():
        yield _Lines().update
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.table import Table
    from rich.text import Text

    spinner = Spinner("dots", style="cyan")

    def update(round: Round) -> None:
        table = Table.grid(padding=(0, 2))
        for assignment in round.assignments.order_by("id"):
            done = Text("✓", "green") if assignment.state == AssignmentState.REPORTED else Text("✗", "red")
            mark = done if assignment.state != AssignmentState.OPEN else spinner if assignment.started_at else Text("·")
            table.add_row(
                mark,
                Text(inert(assignment.reviewer)),
                Text(inert(_status(assignment)), "dim"),
                Text(_seconds(assignment), "dim"),
            )
        live.update(table)

    with Live(console=Console(stderr=True), transient=True, redirect_stdout=False) as live:
        yield update


class _Lines:
    def __init__(self) -> None:
        self._told: set[tuple[int, str]] = set()

    def update(self, round: Round) -> None:
        for assignment in round.assignments.filter(started_at__isnull=False, reused=False).order_by("id"):
            is_open = assignment.state == AssignmentState.OPEN
            was_seen_open = (assignment.pk, AssignmentState.OPEN) in self._told
            if (assignment.pk, assignment.state) not in self._told and (is_open or was_seen_open):
                self._told.add((assignment.pk, assignment.state))
                print(
                    inert(
                        f"{assignment.reviewer}: {_status(assignment)}"
                        + ("" if is_open else f", {_seconds(assignment)}")
                    ),
                    file=sys.stderr,
                )


def _status(assignment: Assignment) -> str:
    if assignment.state != AssignmentState.OPEN:
        return assignment.state
    if assignment.account and assignment.deadline:
        return f"waiting for {assignment.account} until {assignment.deadline:%H:%M} UTC"
    return f"at work ({assignment.stage})" if assignment.started_at else "waiting"


def _seconds(assignment: Assignment) -> str:
    start = assignment.started_at
    return f"{((assignment.ended_at or timezone.now()) - start).total_seconds():.1f} s" if start else ""
