"""A running round's progress, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

from ledger.cli.terminal.screen import harmless, note
from reviews.backend.shapes import Progress
from reviews.rules.vocabulary import AssignmentState


@contextmanager
def live_progress() -> Iterator[Callable[[list[Progress]], None]]:
    """A table that updates in place on a terminal; elsewhere a line for each change."""
    if not sys.stderr.isatty():
        yield partial(_tell_changes, set())
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.table import Table
    from rich.text import Text

    spinner = Spinner("dots", style="cyan")

    def update(assignments: list[Progress]) -> None:
        table = Table.grid(padding=(0, 2))
        for one in assignments:
            done = Text("✓", "green") if one.state == AssignmentState.REPORTED else Text("✗", "red")
            mark = done if one.state != AssignmentState.OPEN else spinner if one.started_at else Text("·")
            status = Text(harmless(_status(one)), "dim")
            table.add_row(mark, Text(harmless(one.reviewer)), status, Text(_seconds(one), "dim"))
        live.update(table)

    with Live(console=Console(stderr=True), transient=True, redirect_stdout=False) as live:
        yield update


def _tell_changes(told: set[tuple[int, str]], assignments: list[Progress]) -> None:
    """An assignment that had ended before anybody watched is no news."""
    for one in assignments:
        is_open = one.state == AssignmentState.OPEN
        is_news = (one.id, one.state) not in told and (is_open or (one.id, AssignmentState.OPEN) in told)
        if is_news and one.started_at:
            told.add((one.id, one.state))
            note(f"{one.reviewer}: {_status(one)}" + ("" if is_open else f", {_seconds(one)}"))


def _status(one: Progress) -> str:
    if one.state != AssignmentState.OPEN:
        return one.state
    if one.account and one.deadline:
        return f"waiting for {one.account} until {one.deadline:%H:%M} UTC"
    return f"at work ({one.stage})" if one.started_at else "waiting"


def _seconds(one: Progress) -> str:
    return f"{((one.ended_at or datetime.now(UTC)) - one.started_at).total_seconds():.1f} s" if one.started_at else ""
