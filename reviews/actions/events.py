"""Telling people and bots what happened."""

from enum import StrEnum
from typing import Any

from reviews.actions.github.outbox import publish
from reviews.actions.journal import Journal
from reviews.models import Event, Round


class EventKind(StrEnum):
    ROUND_OPENED = "round_opened"
    ASSIGNMENT_OPENED = "assignment_opened"
    SECURITY_ALERT = "security_alert"
    BATCH_WAITING = "batch_waiting"
    VERDICT = "verdict"
    OVERRIDE = "override"
    ROUND_CANCELLED = "round_cancelled"
    ROUND_VOIDED = "round_voided"


def announce(journal: Journal, kind: EventKind, round: Round, **data: Any) -> Event:
    """Runs in the action's transaction, so an event exists exactly when its fact does."""
    if kind not in (EventKind.ASSIGNMENT_OPENED, EventKind.SECURITY_ALERT):
        publish(round)
    return journal.add(Event(repository_id=round.repository_id, round=round, kind=kind, data=data))
