"""The rows behind a figure."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from reviews.analytics.figures import Column, Figure, RowKind, Summary, Table, texts
from reviews.analytics.merges import MERGE_COLUMNS, merge_row, read_merges
from reviews.analytics.selection import Selection
from reviews.errors import NotFound
from reviews.models import Appearance, Assignment, Merge, Source
from reviews.queries.rounds.record import rounds
from reviews.rules.text import shorten

_AT_ONCE = 500
Reader = Callable[[list[int], Selection], list[list[Figure]]]


@dataclass(frozen=True)
class Behind:
    caption: str
    kind: RowKind
    ids: list[int]  # newest first
    selection: Selection
    listing: Table | None = None  # the report's own table of these rows, where it has one

    @property
    def columns(self) -> list[Column]:
        return self.listing.columns if self.listing else _KINDS[self.kind][0]

    def table(self, ids: list[int]) -> Table:
        rows = [self._listed[pk] for pk in ids] if self.listing else _KINDS[self.kind][1](ids, self.selection)
        # A merge's own figures lead nowhere from here: only a report's have keys.
        return Table("rows", self.caption, self.columns, [[replace(f, kind=None, ids=()) for f in row] for row in rows])

    @cached_property
    def _listed(self) -> dict[int, list[Figure]]:
        return dict(zip(self.listing.ids, self.listing.rows, strict=True)) if self.listing else {}

    def all_rows(self) -> Iterator[list[Figure]]:
        for start in range(0, len(self.ids), _AT_ONCE):
            yield from self.table(self.ids[start : start + _AT_ONCE]).rows


def rows_behind(summary: Summary, key: str, selection: Selection) -> Behind:
    """They are the very ids that the figure was worked out from, so the two cannot disagree."""
    for known, caption, figure in summary.figures():
        if known == key and figure.kind:
            listing = next((table for table in summary.tables if table.lists == figure.kind), None)
            return Behind(caption, figure.kind, sorted(figure.ids, reverse=True), selection, listing)
    raise NotFound("unknown_figure", f"With these filters the report has no figure '{shorten(key, 200)}' any more.")


def _rounds(ids: list[int], selection: Selection) -> list[list[Figure]]:
    return [
        [
            Figure(f"{r.repository.name} {r.generation.key}, round {r.number}", round_id=r.pk),
            *map(Figure, (r.title, str(selection.day_of(r.created_at)), r.author, r.policy_name)),
            *(Figure(word.replace("_", " ")) for word in (r.outcome or r.state, r.integrity)),
        ]
        for r in rounds().filter(pk__in=ids).order_by("-id")
    ]


def _merges(ids: list[int], selection: Selection) -> list[list[Figure]]:
    return [merge_row(merge, selection) for merge in read_merges(Merge.objects.filter(pk__in=ids).order_by("-id"))]


def _findings(ids: list[int], selection: Selection) -> list[list[Figure]]:
    raisers: dict[int, dict[str, None]] = defaultdict(dict)
    sources = Source.objects.filter(appearance__in=ids).order_by("position")
    for appearance, reviewer in sources.values_list("appearance", "assignment__reviewer"):
        raisers[appearance][reviewer] = None
    found = Appearance.objects.filter(pk__in=ids).select_related("finding__seat__ticket__repository", "disposition")
    rows = []
    for one in found.order_by("-id"):
        seat, decided = one.finding.seat, getattr(one, "disposition", None)
        words = [one.severity, one.title, f"{one.path}:{one.line}" if one.line else one.path, one.category]
        words += [", ".join(raisers[one.pk]), str(selection.day_of(one.finding.created_at))]
        words += [decided.route.replace("_", " "), decided.actor] if decided else ["untriaged", ""]
        name = f"{seat.ticket.repository.name} {seat.key} {one.finding.key}"
        rows.append([Figure(name, round_id=one.round_id, finding_id=one.finding_id), *map(Figure, words)])
    return rows


def _assignments(ids: list[int], selection: Selection) -> list[list[Figure]]:
    return [
        [
            Figure(f"{a.round.repository.name} round {a.round_id}", round_id=a.round_id),
            *map(Figure, (a.reviewer, a.stage, str(selection.day_of(a.created_at)), a.state, shorten(a.cause, 200))),
            Figure(round((a.ended_at - a.started_at).total_seconds(), 3) if a.ended_at and a.started_at else None),
            Figure(a.report.cost if a.report else None),
        ]
        for a in Assignment.objects.filter(pk__in=ids).select_related("round__repository", "report").order_by("-id")
    ]


_USAGE = [Column("seconds", "Time", "seconds"), Column("cost", "Cost", "cost")]
_KINDS: dict[RowKind, tuple[list[Column], Reader]] = {
    "rounds": (texts("Round", "Title", "Opened", "Author", "Policy", "Outcome", "Integrity"), _rounds),
    "merges": (MERGE_COLUMNS, _merges),
    "findings": (
        texts(
            "Finding",
            "Severity",
            "Title",
            "Place",
            "Category",
            "Raised by",
            "First raised",
            "Disposition",
            "Decided by",
        ),
        _findings,
    ),
    "assignments": (texts("Round", "Reviewer", "Stage", "Date", "State", "Cause") + _USAGE, _assignments),
}
