"""What scripts outside the project read of a round record, and of the journal behind it."""

import json
from datetime import datetime

from django.utils import timezone

from reviews.models import Entry
from reviews.queries.exports import export_round
from tests.api_client import Api
from tests.desk import report, seen


def picked(document, like):
    """The part of `document` that `like` has keys for."""
    if isinstance(like, dict):
        return {key: picked(document[key], inner) for key, inner in like.items()}
    return [picked(*pair) for pair in zip(document, like, strict=True)] if isinstance(like, list) else document


def test_the_api_and_the_export_give_one_record_with_the_promised_fields(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen("The name is unclear", 50, "nit"), seen()))
    desk.say("b", report(seen()))
    record, api = desk.review(accept=False), Api.of(desk.viewer)
    finding = {"id": "i1-F1", "title": "The call has no timeout", "path": "app.py", "line": 10, "severity": "major"}
    finding |= {"in_scope": True, "agreement": 2, "proposed": "feature", "disposition": None, "alert": False}
    finding |= {"sources": [{"reviewer": "a", "index": 1}, {"reviewer": "b", "index": 0}]}
    waiting = {"id": record.id, "seat": "review/7", "round": 1, "head": desk.repo.head, "state": "triage"}
    waiting |= {"outcome": None, "tier": None, "risk": None, "unread": [], "audit": [], "findings": [finding, {}]}
    waiting |= {"assignments": [{"reviewer": name, "role": "reviewer", "state": "reported"} for name in "ab"]}
    assert picked(api.get(f"rounds/{record.id}/"), waiting) == waiting

    desk.triage(record)
    document = api.get(f"rounds/{record.id}/")
    closed = {"state": "closed", "outcome": "changes_requested", "integrity": "complete"}
    closed |= {"findings": [{"disposition": "feature"}, {"disposition": "inline_fix"}]}
    assert picked(document, closed) == closed
    assert document["reasons"][0]["rule"] and document["reasons"][0]["message"]
    assert document == json.loads("".join(export_round(desk.round(record), "json").chunks))


def test_an_entry_has_its_actor_and_its_time(desk):
    desk.say("a", report(seen()))
    desk.review()
    before = timezone.now()
    desk.resolve("i1-F1", "superseded")
    entry = json.loads(Entry.objects.latest("id").text)
    assert entry["actor"] == "teammate"
    assert before <= datetime.fromisoformat(entry["at"]) <= timezone.now()
