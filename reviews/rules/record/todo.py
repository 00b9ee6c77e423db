"""What stands between a round and approval, in few words."""

from reviews.rules.record.record import RoundRecord
from reviews.rules.values import Value
from reviews.rules.vocabulary import Outcome, RoundState, Route, Severity


class Item(Value):
    id: str
    path: str | None = None
    line: int | None = None
    severity: Severity
    title: str
    detail: str = ""
    fix: str = ""


class Todo(Value):
    outcome: Outcome | None = None  # for the head that was asked about, and None where that has no verdict
    passes: bool = False
    round: int | None = None
    seat: str = ""
    items: list[Item] = []
    reasons: list[str] = []  # all else that is in the way


def todo_of(record: RoundRecord | None, head: str) -> Todo:
    if not record:
        return Todo(reasons=["This work has had no round yet."])
    is_current, items = record.head == head and not record.stale, [] if record.passes else blocking(record)
    if not is_current:
        reasons = [f"The last round, of {record.head[:10]}, does not cover the work as it is now."]
    elif record.state is not RoundState.CLOSED:
        states = {RoundState.RUNNING: "is still running", RoundState.TRIAGE: "waits for triage"}
        reasons = [f"Round {record.id} {states.get(record.state, f'was {record.state}')}."]
    elif record.passes or (items and record.outcome is Outcome.CHANGES_REQUESTED):
        reasons = []
    else:
        reasons = [one.message for one in record.reasons] or [record.summary]
    verdict = {"outcome": record.outcome, "passes": record.passes} if is_current else {}
    return Todo.model_validate({"round": record.id, "seat": record.seat, "items": items, "reasons": reasons} | verdict)


def blocking(record: RoundRecord) -> list[Item]:
    """With the earlier findings whose fix the audit did not accept, though nobody raised them again."""
    owed = {*record.revision_request, *(one.finding for one in record.audit if not one.accepted)}
    earlier = [one for one in record.opening.profile.prior if one.id in owed and one.disposition is Route.FEATURE]
    now = [finding for finding in record.findings if finding.route is Route.FEATURE]
    items = (Item.model_validate(one, from_attributes=True) for one in (*earlier, *now))
    return list({item.id: item for item in items}.values())
