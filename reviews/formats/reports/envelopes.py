"""The JSON that coding agents' command lines wrap around their answer."""

import json
from typing import Any

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports.entry import Entry, as_number
from reviews.formats.reports.failures import refuse_failure
from reviews.formats.reports.native import read_usage
from reviews.formats.reports.spellings import ANSWER_KEYS
from reviews.rules.record.report import Usage

_FIRST_EVENTS = ("system", "thread.started", "turn.started")


def unwrap(values: list[Any]) -> tuple[str, Usage] | None:
    """The agent's answer and what it used, if these values are an envelope or a stream of events."""
    events = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if not events or not all(isinstance(event, dict) for event in events):
        return None
    last = Entry(events[-1])
    if any(key in last for key in ANSWER_KEYS):
        return None
    kind = last.text("type")
    if kind == "result" or "is_error" in last:
        return _result(last)
    if len(events) == 1 and isinstance(last.get("response"), str):
        refuse_failure(last)
        return last.text("response"), _by_model(last.child("stats").get("models"))
    if events[0].get("type") not in _FIRST_EVENTS:
        return None
    refuse_failure(last)
    if kind in ("error", "turn.failed"):
        raise FailedReport(f"The agent says that it failed: {last.text('message')[:500] or 'no cause is given'}")
    if kind != "turn.completed":
        raise MalformedReport("The agent's stream of events is cut off before its result.")
    items = [Entry(event).child("item") for event in events if event.get("type") == "item.completed"]
    answers = [item.text("text") for item in items if item.text("type") == "agent_message"]
    return answers[-1] if answers else "", read_usage(last.child("usage"))


def _by_model(models: Any) -> Usage:
    """Gemini counts for each model that it used."""
    if not (isinstance(models, dict) and models):
        return Usage()
    counts = [Entry(stats).child("tokens") for stats in models.values() if isinstance(stats, dict)]
    sums = {key: sum(as_number(one.get(key)) or 0 for one in counts) for key in ("prompt", "candidates", "thoughts")}
    used = {"input_tokens": sums["prompt"], "output_tokens": sums["candidates"] + sums["thoughts"]}
    return read_usage(Entry({"model": ", ".join(models)} | (used if sums["prompt"] else {})))


def _result(result: Entry) -> tuple[str, Usage]:
    refuse_failure(result)
    if result.word("subtype").startswith("error"):
        raise FailedReport(f"The agent stopped before it finished: {result.text('subtype')[:100]}")
    models = result.get("model_usage")
    extras = {"cost": result.get("total_cost_usd"), "model": ", ".join(models) if isinstance(models, dict) else None}
    structured = result.get("structured_output")
    answer = json.dumps(structured) if structured else result.text("result")
    return answer, read_usage(Entry(result.child("usage").fields | extras))
