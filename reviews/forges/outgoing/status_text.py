"""A round as a commit status."""

from typing import Literal, NamedTuple

from reviews.rules.record.record import RoundRecord
from reviews.rules.text import shorten
from reviews.rules.vocabulary import Outcome, RoundState

State = Literal["failure", "error", "pending", "success"]
_WORST_FIRST: tuple[State, ...] = ("failure", "error", "pending", "success")
_LONGEST = 140


class Status(NamedTuple):
    state: State
    text: str
    round: int = 0


def round_status(record: RoundRecord) -> Status:
    return Status(*_judged(record), record.id)


def refusal_status(cause: str) -> Status:
    return Status("pending", f"Not reviewed: {cause}")


def worst(statuses: list[Status]) -> Status:
    return min(statuses, key=lambda status: _WORST_FIRST.index(status.state))


def _judged(record: RoundRecord) -> tuple[State, str]:
    outcome = (record.outcome or "").replace("_", " ")
    if record.passes and record.override:
        did = "Signed off" if record.is_sign_off else "Overridden"
        return "success", f"{did} by {record.override.by} (computed: {outcome}): {record.override.reason}"
    if record.passes:
        return "success", f"Approved: {record.summary}"
    if record.void:
        return "error", f"Round {record.round} is void: {record.void.reason}"
    if record.cancelled:
        return "error", f"Round {record.round} was cancelled: {record.cancelled.reason}"
    if record.state is RoundState.TRIAGE:
        return "pending", f"Round {record.round} waits for a person to triage its findings."
    if record.state is RoundState.RUNNING:
        return "pending", f"Round {record.round} is running."
    if record.outcome is Outcome.APPROVED or record.override:
        return (
            "pending",
            f"Round {record.round} is stale: the pull request has another head, or a finding was reopened.",
        )
    return "failure", f"{outcome.capitalize()}: {record.summary}"


def description(text: str) -> str:
    """GitHub refuses a description with a character of four bytes."""
    return shorten(" ".join("".join(char for char in text if char <= "\uffff").split()), _LONGEST)
