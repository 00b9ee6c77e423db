"""Findings as records, in a constant number of queries."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from reviews import models
from reviews.rules.record import stored
from reviews.rules.record.record import FindingRecord, Source

APPEARANCE_COLUMNS = (
    "title",
    "detail",
    "path",
    "line",
    "end_line",
    "severity",
    "category",
    "in_scope",
    "agreement",
    "alert",
    "trial",
)
_DECISION = {
    "proposed": "proposal__route",
    "proposal_reason": "proposal__reason",
    "urgent": "proposal__urgent",
    "contested": "proposal__contested",
    "kept": "proposal__kept",
    "disposition": "disposition__route",
    "decided_by": "disposition__actor",
    "decided_by_person": "disposition__by_person",
    "decided_by_kind": "disposition__actor_kind",
    "decided_by_author": "disposition__by_author",
    "decision_reason": "disposition__reason",
}
_SUPERSESSION = {
    "kind": "kind",
    "by": "actor",
    "by_kind": "actor_kind",
    "at": "created_at",
    "reason": "reason",
    "into": "into",
}
BATCH_ORDER = ("proposal__rank", "id")


def finding_records(appearances: QuerySet[models.Appearance]) -> dict[int, FindingRecord]:
    """By appearance id, in the queryset's order. Scores and rulings are in the round record alone."""
    superseding = [f"supersession__{column}" for column in _SUPERSESSION.values()]
    rows = list(
        appearances.values("id", "finding__key", "traits", *APPEARANCE_COLUMNS, *_DECISION.values(), *superseding)
    )
    if not rows:
        return {}
    ids = [row["id"] for row in rows] if appearances.query.is_sliced else appearances.order_by()
    sources = _sources(models.Source.objects.filter(appearance__in=ids))
    return {row["id"]: _record(row, sources[row["id"]]) for row in rows}


def _sources(rows: QuerySet[models.Source]) -> dict[int, list[Source]]:
    columns = (
        "appearance",
        "observation",
        "assignment",
        "assignment__reviewer",
        "assignment__trial",
        "why",
        "observation__body",
    )
    sources = defaultdict(list)
    for appearance, observation, assignment, reviewer, trial, why, body in rows.order_by("position").values_list(
        *columns
    ):
        own = {"observation": observation, "assignment": assignment, "reviewer": reviewer, "trial": trial, "why": why}
        sources[appearance].append(Source.model_validate(stored.observation(body) | own))
    return sources


def _record(row: dict[str, Any], sources: list[Source]) -> FindingRecord:
    fields = stored.traits(row["traits"]) | {column: row[column] for column in APPEARANCE_COLUMNS}
    fields |= {name: row[column] for name, column in _DECISION.items() if row[column] is not None}
    if row["supersession__kind"]:
        fields["superseded"] = {name: row[f"supersession__{column}"] for name, column in _SUPERSESSION.items()}
    return FindingRecord.model_validate(
        fields | {"id": row["finding__key"], "path": row["path"] or None, "sources": sources}
    )
