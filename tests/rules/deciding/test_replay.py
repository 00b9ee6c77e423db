import json

import pytest

from reviews.actions.decisions.verdicts import settle_escalation
from reviews.policies import named_policy
from reviews.queries.rounds.record import record_document
from reviews.rules.deciding.counterfactual import Variation
from reviews.rules.deciding.replay import differences, replay, what_if
from tests.desk import answers, report, seen

SCORER, JUDGE = {"name": "scorer", "role": "scorer"}, {"name": "judge", "role": "adjudicator"}
FLOATS = seen("Money is summed as floats", 30)


def outcome(record, **variation):
    """Of a variation that needs no further report. On the way, the record has to replay as it is."""
    assert differences(record, replay(record)) == []
    unvaried = what_if(record, Variation(record.policy))
    assert (differences(record, unvaried.verdict), unvaried.lacking, unvaried.rerouted) == ([], [], [])
    result = what_if(record, Variation(**variation))
    assert result.lacking == []
    return result.verdict.outcome


def lacking(record, **variation):
    return what_if(record, Variation(**variation)).lacking


def test_a_threshold_moves_the_outcome(desk):
    desk.use("gate", "a", SCORER)
    desk.say("a", report(seen(severity="blocker"), FLOATS))
    desk.say("scorer", {"scores": [{"finding": "i1-F1", "confidence": 6}, {"finding": "i1-F2", "confidence": 8}]})
    record = desk.review()
    assert record.outcome == "commented"
    assert [outcome(record, threshold=n) for n in (6, 7, 9)] == ["changes_requested", "commented", "approved"]
    assert outcome(record, without=("scorer",)) == "changes_requested"


def test_a_finding_falls_to_what_the_rest_of_the_panel_said(desk):
    desk.use("panel", "a", "b", {"name": "t", "trial": True})
    desk.say("a", report(seen()))
    desk.say("b", report(seen(severity="minor")))
    desk.say("t", report(FLOATS))
    record = desk.review()
    assert [outcome(record, without=(name,)) for name in "ab"] == ["approved", "changes_requested"]
    assert outcome(record, without=("a",), counting=("t",)) == "changes_requested"
    assert outcome(record, without=("a", "b")) == "escalated"


def test_what_a_person_changed_stays(desk):
    desk.say("a", report(seen(severity="minor"), seen("Money is summed as floats", 30, "minor")))
    record = desk.triage(desk.review(accept=False), i1_F1="drop")
    desk.use("panel", "a", routing={"in_scope": {"minor": "feature"}})
    result = what_if(record, Variation(named_policy("test")))
    assert (record.outcome, result.verdict.revision_request) == ("approved", ["i1-F2"])
    assert result.rerouted == ["i1-F2: inline_fix to feature"]


def test_an_absent_reviewers_earlier_findings_are_not_owed(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen()))
    desk.review()
    desk.push(line30="v30 = 0")
    desk.say("a", report(audit=answers(i1_F1=False)))
    record = desk.review()
    assert [outcome(record, without=(name,)) for name in "ab"] == ["approved", "changes_requested"]


@pytest.mark.parametrize(
    ("extends", "reviewers", "needed"),
    [
        ("panel", ["a", "new"], ["a report from new"]),
        ("gate", ["a"], ["a score for i1-F1"]),
        ("unanimous", ["a"], ["a vote from a", "a ruling on i1-F1"]),
        ("solo", ["a"], ["a retagged report from a"]),
        ("tiered", ["a"], ["a gate's report"]),
    ],
)
def test_it_says_which_report_nobody_made(desk, extends, reviewers, needed):
    desk.say("a", report(seen()))
    record = desk.review()
    desk.use(extends, *reviewers)
    assert lacking(record, policy=named_policy("test")) == needed


def test_a_preset_has_only_the_reviewers_that_fill_its_lenses(desk):
    builtins = [{"name": lens, "lens": lens, "builtin": lens} for lens in named_policy("panel").lenses]
    desk.push(line1="fetch = abs")
    desk.use("panel", *builtins, {"name": "lint", "lens": "correctness"})
    desk.say("lint", report(seen()))
    record = desk.review()
    assert (record.outcome, outcome(record, policy=named_policy("panel"))) == ("changes_requested", "approved")
    (needed,) = lacking(record, policy=named_policy("gate"))
    assert "the lens bugs" in needed and "security" not in needed


def test_a_round_by_other_reviewers_alone_cannot_be_told(desk):
    (needed,) = lacking(desk.review(), policy=named_policy("panel"))
    assert "the lens security" in needed


def test_rulings_and_a_leads_choice_replay(desk):
    desk.use("unanimous", "a", "b", JUDGE)
    desk.say("a", report(seen(), vote="revise"))
    desk.say("b", report(vote="merge"))
    desk.say("judge", {"rulings": [{"finding": "i1-F1", "ruling": "uncertain", "evidence": "It depends."}]})
    record = desk.review()
    assert (record.outcome, outcome(record, without=("a",))) == ("escalated", "approved")
    settle_escalation(desk.lead, desk.round(record), "revise", "Better safe")
    assert outcome(desk.record(record)) == "changes_requested"


def test_a_file_replays_offline_and_a_false_verdict_does_not(desk, cli, tmp_path):
    desk.say("a", report(seen()))
    document = record_document(desk.round(desk.review()))
    cli.env["REVIEW_LEDGER_HOME"] = str(tmp_path / "elsewhere")
    assert cli.json("replay", "-", stdin=json.dumps(document))["outcome"] == "changes_requested"
    assert "NOT the stored" in cli("replay", "-", stdin=json.dumps(document | {"outcome": "approved"}), status=1).stdout
    assert not (tmp_path / "elsewhere" / "ledger.sqlite3").exists()
