import pytest

from reviews.actions.decisions.follow_ups import reopen_finding
from reviews.actions.decisions.verdicts import override_verdict
from reviews.errors import Conflict
from reviews.queries.seats.work import deferred, work_of
from tests.desk import CLEAN, answers, audited, report, routes, seen
from tests.following.steps import decided, finding, merge, now, picked, read

BLOCKER = seen(severity="blocker")


@pytest.mark.parametrize("route", ["drop", "defer", "ticket", "inline_fix"])
def test_the_approval_goes_stale_and_the_next_round_asks_for_it(desk, route):
    approved = decided(desk, BLOCKER, i1_F1=route)
    assert approved.passes
    reopen_finding(desk.lead, finding(desk), "It can hang")
    assert desk.record(approved).stale and not desk.record(approved).passes
    assert [one.state for one in work_of(desk.seat.ticket)] == ["open"] and not deferred([desk.repository])
    again = desk.review()
    assert (again.id != approved.id, again.outcome, routes(again)) == (True, "changes_requested", {"i1-F1": "feature"})
    assert desk.packet("a")["notes"][0]["text"] == "Reopened it: It can hang"
    desk.say("a", report(audit=answers(i1_F1=True)))
    desk.push(line10="v10 = 10")
    assert desk.review().passes and now(desk).course == "fixed"


def test_silence_does_not_clear_what_was_reopened(desk):
    decided(desk, BLOCKER, i1_F1="drop")
    reopen_finding(desk.lead, finding(desk), "It can hang")
    desk.say("a", CLEAN)
    record = desk.review()
    assert (record.outcome, audited(record)) == ("escalated", {"i1-F1": "unanswered"})


def test_only_verdicts_after_a_withdrawal_rested_on_it(desk):
    asked = decided(desk, BLOCKER)
    desk.resolve("i1-F1", "withdrawn", reason="The proxy sets one")
    approved = desk.review(again=True)
    assert [round.pk for round in reopen_finding(desk.lead, finding(desk), "It does not")[1]] == [approved.id]
    assert not desk.record(asked).stale and now(desk).course == "owed"
    with pytest.raises(Conflict, match="reopened"):
        override_verdict(desk.lead, desk.round(approved), "It ships today")
    desk.resolve("i1-F1", "withdrawn", reason="It does now")
    assert now(desk).course == "dismissed"


def test_a_round_under_way_cannot_approve_over_it(desk):
    decided(desk, BLOCKER, i1_F1="drop")
    desk.push(line30="v30 = 0")
    running = desk.open()
    reopen_finding(desk.lead, finding(desk), "It can hang")
    assert desk.run(running).state == "cancelled"


def test_no_approval_rested_on_a_nit(desk):
    approved = decided(desk, seen(severity="nit"), i1_F1="drop")
    assert reopen_finding(desk.lead, finding(desk), "It is worth it") == ("inline_fix", [])
    assert desk.record(approved).passes


def test_after_the_merge_it_becomes_a_ticket(desk):
    decided(desk, BLOCKER, i1_F1="drop")
    merge(desk)
    assert reopen_finding(desk.lead, finding(desk), "It hung last night")[0] == "ticket"
    assert picked(read(desk.viewer, "backlog", "open"), "state") == [("Open ticket",)]
    assert picked(read(desk.viewer, "merges", "exceptions"), "how") == [("rested on a dismissal",)]
    with pytest.raises(Conflict, match="open ticket"):
        reopen_finding(desk.lead, finding(desk), "Once more")


def test_a_merge_after_the_reopening_is_stale_with_an_open_blocker(desk):
    decided(desk, BLOCKER, i1_F1="drop")
    reopen_finding(desk.lead, finding(desk), "It can hang")
    merge(desk)
    assert picked(read(desk.viewer, "merges", "exceptions"), "how", "open_blockers") == [("stale", 1)]
