"""The plain values that a backend gives, beside round records and dossiers. Nothing here imports Django."""

from datetime import datetime
from typing import Any, NamedTuple

from reviews.analytics.figures import Summary
from reviews.rules.record.record import WorkItemRecord
from reviews.rules.record.sealing import ChainMark, Problem
from reviews.rules.vocabulary import ArtifactKind

Document = dict[str, Any]  # a round record as JSON, with the digest that covers it


class Progress(NamedTuple):
    """Where one assignment of a running round stands."""

    id: int
    reviewer: str
    stage: str
    state: str
    account: str
    started_at: datetime | None
    ended_at: datetime | None
    deadline: datetime | None


class ListedRound(NamedTuple):
    id: int
    opened_at: datetime
    repository: str
    seat: str
    round: int
    title: str
    state: str
    outcome: str
    overridden: bool
    stale: bool


class Origin(NamedTuple):
    """What a finding was raised on."""

    finding: str
    kind: ArtifactKind
    name: str
    head: str
    git_dir: str  # of its repository


class DeferredEntry(NamedTuple):
    seat: str
    finding: str
    severity: str
    since: datetime
    title: str


class TicketOverview(NamedTuple):
    reference: str
    title: str
    criteria: list[str]
    seats: list[str]
    work: list[tuple[WorkItemRecord, str]]  # each with its state


class Report(NamedTuple):
    name: str
    title: str
    scope: str
    filters: dict[str, str]
    summary: Summary


class Verified(NamedTuple):
    problems: list[Problem]
    entries: int
    rows: int
    ends: list[ChainMark]
    held_against: list[ChainMark]


class Connection(NamedTuple):
    """A repository's link to a forge."""

    repository: str
    slug: str
    mode: str
    watch: bool
    failed: int  # deliveries
    fault: str
    refusals: list[tuple[int, str]]  # pull requests that have no round, and why


class SentItem(NamedTuple):
    """A delivery to a forge."""

    id: int
    target: str
    kind: str
    state: str
    note: str
