"""The verifier removes only what it refutes, and agreement folds only what is small."""

import pytest
from django.contrib.auth.models import User

from reviews.formats.markdown import verdict_markdown
from reviews.rules.deciding.replay import differences, replay
from tests.desk import CLEAN, OTHER, report, routes, rules, seen

VERIFIER = {"name": "v", "role": "verifier"}


def ruling(word, evidence="app.py:3 sets a default timeout", finding="i1-F1"):
    return {"rulings": [{"finding": finding, "ruling": word, "evidence": evidence}]}


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (ruling("unfounded"), "approved"),
        (ruling("unfounded", "I could not reproduce it."), "changes_requested"),
        (ruling("unfounded", "gone.py:3 guards it"), "changes_requested"),
        (ruling("uncertain"), "changes_requested"),
        (ruling("valid"), "changes_requested"),
        ({"rulings": []}, "changes_requested"),
        (None, "changes_requested"),
    ],
)
def test_only_a_refutation_with_evidence_removes_a_finding(desk, reply, outcome):
    desk.use("panel", "a", VERIFIER)
    desk.say("a", report(seen(), seen(OTHER, 30, "minor"), vote="reject"))
    desk.say("v", reply)
    record = desk.review()
    assert (record.outcome, record.integrity, differences(record, replay(record))) == (outcome, "complete", [])
    assert [finding["id"] for finding in desk.packet("v")["findings"]] == ["i1-F1"]
    assert ("optional_verifier_failed" in [warning.rule for warning in record.warnings]) == (reply is None)


def test_its_evidence_is_on_record_and_on_the_page(desk, client):
    desk.use("panel", "a", "b", VERIFIER)
    desk.say("a", report(seen(defect="missing-timeout", quote="v10 = fetch(10, 1)")))
    desk.say("b", report(seen("A slow server stalls the worker", defect="missing-timeout")))
    desk.say("v", ruling("valid"))
    record = desk.review()
    client.force_login(User.objects.get(username="teammate"))
    for text in (verdict_markdown(record), client.get(f"/rounds/{record.id}/").text):
        for words in (
            "The verifier confirmed it",
            "sets a default timeout",
            "stalls the worker",
            "has no timeout",
            "quotes code that is not there",
        ):
            assert words in text


def test_a_refuted_security_blocker_is_left_to_a_person(desk):
    desk.use("panel", "a", VERIFIER, triage=False)
    desk.say("a", report(seen(severity="blocker", category="security")))
    desk.say("v", ruling("unfounded"))
    record = desk.review()
    assert (record.outcome, routes(record), record.findings[0].alert) == ("escalated", {"i1-F1": "feature"}, True)


def test_it_cannot_touch_what_it_was_not_asked_about(desk):
    desk.use("panel", "a", {"name": "lint", "analyser": True, "reads": ["*.py"]}, VERIFIER)
    desk.say("lint", report(seen(severity="blocker")))
    desk.say("a", report(seen(OTHER, 30)))
    desk.say("v", ruling("unfounded"))
    record = desk.review()
    assert ([one["id"] for one in desk.packet("v")["findings"]], routes(record)["i1-F1"]) == (["i1-F2"], "feature")


def test_a_clean_round_asks_it_nothing(desk):
    desk.use("panel", "a", VERIFIER)
    assert (rules(desk.review()), desk.runs("v")) == (["nothing_blocks"], 0)


@pytest.mark.parametrize(
    ("finding", "raisers", "least", "route"),
    [
        (seen(), "a", 2, "drop"),
        (seen(), "ab", 2, "feature"),
        (seen(), "ab", 9, "feature"),
        (seen(severity="blocker"), "a", 2, "feature"),
        (seen(severity="minor", category="security"), "a", 2, "inline_fix"),
        (seen(), "l", 2, "feature"),
    ],
)
def test_the_least_agreement(desk, finding, raisers, least, route):
    linter = {"name": "l", "analyser": True, "reads": ["*.py"]}
    desk.use("panel", "a", "b", linter, routing={"least_agreement": least})
    for name in "abl":
        desk.say(name, report(finding) if name in raisers else CLEAN)
    assert routes(desk.review()) == {"i1-F1": route}
