"""Ways in which a finding could slip between two rounds, or between two stages."""

import pytest

from reviews.actions.decisions.verdicts import settle_escalation
from tests.desk import CLEAN, answers, report, routes, rules, seen
from tests.factories import TicketFactory

LEAK = seen("The access token is written to the log", severity="blocker", category="security")
JUDGE = {"name": "judge", "role": "adjudicator"}


def rulings(*kinds):
    return {
        "rulings": [{"finding": f"i1-F{n}", "ruling": kind, "evidence": "app.py:10"} for n, kind in enumerate(kinds, 1)]
    }


def test_retagging_cannot_shed_a_blocker(desk):
    desk.use("solo", "a")
    desk.say("a", report(LEAK), CLEAN)
    record = desk.review()
    assert (record.outcome, routes(record)) == ("escalated", {"i1-F1": "feature"})


def test_a_late_report_on_an_approved_head_blocks_and_the_approval_does_not_come_back(desk):
    approved = desk.review()
    assert desk.review(reports={"late": report(seen())}).outcome == "changes_requested"
    again = desk.review()
    assert again.id != approved.id and not again.passes


def test_a_reviewer_cannot_take_back_a_security_blocker_until_the_code_changes(desk):
    desk.say("a", report(LEAK), report(audit=answers(i1_F1=True)))
    desk.review()
    assert rules(desk.review(again=True)) == ["audit_unanswered"]
    desk.push(line10="v10 = 0")
    assert desk.review().outcome == "approved"


def test_asking_again_does_not_lift_a_hold(desk):
    desk.use("unanimous", "a")
    desk.say("a", report(seen(severity="blocker"), vote="reject"), report(vote="merge", audit=answers(i1_F1=True)))
    settle_escalation(desk.lead, desk.round(desk.review()), "hold", "wait")
    assert desk.review(again=True).outcome == "escalated"
    desk.resolve("i1-F1", "withdrawn", actor=desk.lead, reason="looked into it")
    assert desk.review(again=True).outcome == "approved"


def test_an_uncertain_concern_beside_a_valid_one_comes_back(desk):
    desk.use("unanimous", "a", JUDGE)
    desk.say(
        "a", report(seen(), seen("Result is lost", 30), vote="revise"), report(vote="merge", audit=answers(i1_F1=True))
    )
    desk.say("judge", rulings("valid", "uncertain"))
    assert desk.review().revision_request == ["i1-F1"]
    desk.push(line10="v10 = 0")
    desk.say("judge", rulings("valid", "uncertain"))
    record = desk.review()
    assert (record.outcome, [finding.id for finding in record.findings]) == ("escalated", ["i1-F2"])


def test_an_uncertain_concern_can_be_ruled_unfounded_later(desk):
    desk.use("unanimous", "a", JUDGE)
    desk.say("a", report(seen(), vote="revise"))
    desk.say("judge", rulings("uncertain"), rulings("unfounded"))
    assert [desk.review(again=True).outcome for _ in range(2)] == ["escalated", "approved"]


def test_optional_voters_that_fail_leave_no_quorum(desk):
    desk.use("unanimous", "a", {"name": "b", "required": False}, {"name": "c", "required": False})
    desk.say("a", report(vote="merge"))
    assert rules(desk.review()) == ["quorum"]


def test_a_security_blocker_outlives_a_cancelled_round(desk):
    desk.open(reports={"early": report(LEAK)})
    desk.push(line30="v30 = 0")
    assert routes(desk.review(accept=False)) == {"i1-F1": "feature"}


def test_criteria_that_came_with_a_ticket_and_that_nobody_judged_are_named(desk):
    TicketFactory(repository=desk.repository, number=desk.ticket, criteria=["It retries"])
    record = desk.review()
    assert (record.outcome, [warning.rule for warning in record.warnings]) == ("approved", ["criteria_unjudged"])


def test_criteria_that_were_asked_for_withhold_approval_until_somebody_judges_them(desk):
    assert rules(desk.review(criteria=["It retries"])) == ["criteria_unjudged"]
    assert rules(desk.review(again=True)) == ["criteria_unjudged"]
    desk.say("a", report(criteria=[{"number": 1, "status": "met"}]))
    assert desk.review(again=True).outcome == "approved"


def test_a_retry_proposes_what_the_first_attempt_did(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen()), report(seen("Slow loop", 20), audit=answers(i1_F1=True)))
    desk.say("b", CLEAN, None, CLEAN)
    desk.review()
    desk.push(line10="v10 = 0", line20="v20 = 0")
    assert routes(desk.review()) == routes(desk.review()) == {"i2-F1": "ticket"}


@pytest.mark.parametrize(("audit", "outcome"), [(answers(i1_F1=True), "approved"), ([], "changes_requested")])
def test_a_carried_finding_goes_when_its_reviewer_accepts_the_fix(desk, audit, outcome):
    desk.use("gate", "a", "b")
    desk.say("a", report(seen(severity="blocker")), report(audit=audit))
    desk.say("b", None, CLEAN)
    desk.review()
    desk.push(line10="v10 = 0")
    assert desk.review().outcome == outcome


def test_a_reviewer_that_failed_has_not_accepted_a_fix(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen()), report(audit=answers(i1_F1=True)))
    desk.say("b", report(seen()), None, CLEAN)
    desk.review()
    desk.push(line10="v10 = 0")
    desk.review()
    desk.push(line30="v30 = 0")
    assert rules(desk.review()) == ["audit_unanswered"]


def test_a_settled_finding_that_comes_back_as_a_security_blocker_is_open_again(desk):
    desk.say("a", report(LEAK | {"severity": "minor"}), report(LEAK))
    desk.triage(desk.review(accept=False), i1_F1="drop")
    assert routes(desk.review(again=True, accept=False)) == {"i1-F1": "feature"}


def test_an_inline_fix_that_comes_back_as_a_security_blocker_is_a_feature(desk):
    desk.say("a", report(LEAK | {"category": "correctness"}), report(LEAK))
    desk.triage(desk.review(accept=False), i1_F1="inline_fix")
    assert routes(desk.review(again=True, accept=False)) == {"i1-F1": "feature"}
