"""A security alert stays in the inbox for as long as its finding is owed."""

import pytest

from reviews.actions.decisions.deferrals import decide_deferred
from reviews.actions.decisions.seats import void_round
from reviews.queries.inbox import open_alerts
from reviews.queries.lookup import find_finding
from tests.desk import answers, report, seen

LEAK = seen("The token is logged", 10, "blocker", category="security")


@pytest.fixture
def batch(desk):
    desk.say("a", report(LEAK))
    return desk.review(accept=False)


def is_open(desk):
    return [alert.title for alert in open_alerts(desk.lead)] == [LEAK["title"]]


def test_a_claim_leaves_it_open_and_the_audit_ends_it(desk, batch):
    assert is_open(desk)
    desk.triage(batch)
    desk.push(line10="v10 = 0")
    desk.resolve("i1-F1")
    assert is_open(desk)
    desk.say("a", report(audit=answers(i1_F1=True)))
    second = desk.review()
    assert not open_alerts(desk.lead)
    void_round(desk.lead, desk.round(second), "It saw the author's notes.")
    assert is_open(desk)


def test_only_a_persons_withdrawal_ends_it(desk, batch):
    desk.triage(batch)
    desk.resolve("i1-F1", "withdrawn", reason="A test key", actor=desk.bot)
    assert is_open(desk)
    desk.resolve("i1-F1", "withdrawn", reason="A test key")
    assert not open_alerts(desk.lead)


def test_deferring_ends_it_and_promoting_brings_it_back(desk, batch):
    desk.triage(batch, i1_F1="defer")
    assert not open_alerts(desk.lead)
    decide_deferred(desk.lead, find_finding(desk.seat, "i1-F1"), "promote")
    assert is_open(desk)


def test_a_blocker_from_a_void_round_alerts_afresh(desk, batch):
    void_round(desk.lead, desk.round(batch), "It saw the author's notes.")
    assert not open_alerts(desk.lead)
    desk.review(accept=False)
    assert is_open(desk)
