import json

import pytest

from reviews.actions.decisions.verdicts import settle_escalation
from reviews.errors import Forbidden
from tests.desk import answers, report, routes, rules, seen

MERGE = report(vote="merge")
REVISE = report(seen(), seen("Name is vague", 30, "nit"), vote="revise")


def rulings(*kinds, evidence="app.py:10 shows it"):
    return {
        "rulings": [{"finding": f"i1-F{n}", "ruling": kind, "evidence": evidence} for n, kind in enumerate(kinds, 1)]
    }


def vote(desk, third, ruled=None):
    desk.use("unanimous", "a", "b", "c", *([{"name": "judge", "role": "adjudicator"}] if ruled else []))
    for name, reply in (("a", MERGE), ("b", MERGE), ("c", third), ("judge", ruled)):
        desk.say(name, reply)
    return desk.review()


def test_three_merges_approve_and_the_adjudicator_rests(desk):
    record = vote(desk, report(seen(), vote="merge"), rulings())
    assert (record.outcome, routes(record), desk.runs("judge")) == ("approved", {"i1-F1": "ticket"}, 0)


@pytest.mark.parametrize(
    ("kinds", "outcome", "asked"),
    [
        (["valid", "unfounded"], "changes_requested", ["i1-F1"]),
        (["uncertain", "valid"], "changes_requested", ["i1-F2"]),
        (["unfounded", "uncertain"], "escalated", []),
        (["unfounded"], "escalated", []),
        (["unfounded", "unfounded"], "approved", []),
        (["unfounded", "unfounded", "unfounded"], "escalated", []),
    ],
)
def test_each_concern_is_ruled_on(desk, kinds, outcome, asked):
    record = vote(desk, REVISE, rulings(*kinds))
    assert (record.outcome, record.revision_request, len(record.findings)) == (outcome, asked, 2)
    assert [item.finding for item in record.work_items] == asked


@pytest.mark.parametrize("evidence", ["", "see app.py:999", "guarded in src/guard.py:3"])
def test_a_ruling_without_real_evidence_dismisses_nothing(desk, evidence):
    assert vote(desk, REVISE, rulings("unfounded", "unfounded", evidence=evidence)).outcome == "escalated"


@pytest.mark.parametrize(
    "third",
    [
        report(vote="reject", summary="The design is wrong"),
        report(vote="merge", criteria=[{"number": 1, "status": "missing"}]),
        report(seen(severity="blocker"), vote="merge"),
        report(seen(line=20, severity="nit"), vote="revise"),
    ],
)
def test_dissent_is_never_outvoted(desk, third):
    assert rules(vote(desk, third)) == ["dissent_unsettled"]


@pytest.mark.parametrize("third", ["LGTM", report()])
def test_a_malformed_report_cannot_be_ruled_away(desk, third):
    assert "required_reviewer_malformed" in rules(vote(desk, third, rulings()))


def test_a_ruling_cannot_dismiss_a_security_blocker(desk):
    third = report(seen(severity="blocker", category="security"), vote="reject")
    assert rules(vote(desk, third, rulings("unfounded"))) == ["security_dismissed"]


@pytest.mark.parametrize(
    ("path", "outcome"), [("config/production.yml", "escalated"), (".env", "escalated"), (".env.example", "approved")]
)
def test_sensitive_paths_escalate_even_at_three_merges(desk, path, outcome):
    desk.repo.commit({path: "a: 1\n"})
    assert vote(desk, MERGE).outcome == outcome


@pytest.mark.parametrize(
    ("choice", "outcome", "passes", "items"),
    [
        ("merge", "escalated", True, 0),
        ("revise", "changes_requested", False, 2),
        ("hold", "escalated", False, 0),
        ("abandon", "escalated", False, 0),
    ],
)
def test_a_lead_settles_an_escalation(desk, choice, outcome, passes, items):
    round = desk.round(vote(desk, REVISE))
    with pytest.raises(Forbidden):
        settle_escalation(desk.teammate, round, choice, "my call")
    settle_escalation(desk.lead, round, choice, "my call")
    record = desk.record(round)
    assert (record.outcome, record.passes, len(record.work_items)) == (outcome, passes, items)
    assert desk.round(record).artifact.state == ("closed" if choice == "abandon" else "open")


def test_a_rejection_of_the_approach_is_a_concern_of_its_own(desk):
    third = report(seen(severity="minor"), vote="reject", summary="Polling is the wrong approach.")
    record = vote(desk, third, {"rulings": [{"finding": "i1-F2", "ruling": "unfounded", "evidence": "app.py:10"}]})
    assert (record.outcome, record.findings[0].title) == ("escalated", "Polling is the wrong approach.")
    assert [one["vote"] for one in desk.packet("judge")["reviews"]] == ["merge", "merge", "reject"]


def test_an_adjudicator_may_name_the_concerns_in_words(desk):
    ruled = (
        "**CONCERN:** the name is vague\n**FINDING:** UNFOUNDED - app.py:30 names it as its neighbours do\n"
        "CONCERN: No timeout on the call\nFINDING: valid - app.py:10 passes none\nADJUDICATION: BLOCK\n"
    )
    assert routes(vote(desk, REVISE, ruled)) == {"i1-F1": "feature", "i1-F2": "drop"}


def test_the_revision_request_goes_to_the_fixer_and_its_commits_to_the_next_round(desk):
    mends = f"cp $REVIEW_PACKET {desk.repo.path.parent}/packet; sed -i 's/fetch(10)/fetch(10, 5)/' app.py"
    fixer = {"name": "fixer", "role": "fixer", "command": ["sh", "-c", mends]}
    desk.use("unanimous", "a", {"name": "judge", "role": "adjudicator"}, fixer)
    desk.say("a", REVISE)
    desk.say("judge", rulings("valid", "unfounded"))
    reviewed = desk.repo.head
    desk.repo.switch("main")
    record = desk.review(desk.change(head="change"))
    assert (record.outcome, record.head, record.stale) == ("changes_requested", reviewed, True)
    (asked,) = json.loads((desk.repo.path.parent / "packet").read_text())["findings"]
    assert (asked["id"], asked["evidence"]) == ("i1-F1", "Ruled valid: app.py:10 shows it")
    desk.say("a", MERGE | {"audit": answers(i1_F1=True)})
    assert desk.review(desk.change(head="change")).passes
