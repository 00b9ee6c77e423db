"""The round cap."""

import pytest

from reviews.actions.decisions.seats import grant_round
from reviews.errors import Conflict, Forbidden, PersonNeeded
from tests.desk import OTHER, answers, report, seen


def test_the_cap_hands_over_until_a_lead_grants_a_round(desk, first):
    desk.rebase({"b.py": "b = 1\n"})
    assert desk.review().outcome == "changes_requested"
    with pytest.raises(Conflict, match="needs no grant"):
        grant_round(desk.lead, desk.round(first), "early")
    desk.push(line30="v30 = 0")
    last = desk.review()
    assert desk.review().id == last.id
    desk.push(line30="v30 = 1")
    with pytest.raises(PersonNeeded, match=rf"(?s)i1-F1.*review-ledger grant {last.id}"):
        desk.open()
    with pytest.raises(Forbidden):
        grant_round(desk.teammate, desk.round(last), "nearly there")
    grant_round(desk.lead, desk.round(last), "nearly there")
    assert desk.review().round == 4
    with pytest.raises(PersonNeeded):
        desk.open(again=True)


def test_an_approval_starts_the_count_afresh(desk, first):
    desk.say("a", report(audit=answers(i1_F1=True)), report(seen(OTHER, 20, "blocker")))
    desk.review(again=True)
    desk.push(line20="v20 = 0")
    desk.review()
    assert desk.open(again=True).number == 4


def test_showing_the_same_revision_to_a_new_reviewer_spends_no_round(desk, first):
    desk.use("panel", "a", "linter")
    desk.say("a", report(seen()))
    second = desk.review()
    assert (second.outcome, second.opening.reading.whole_because) == ("changes_requested", "it is new to linter")
    desk.push(line30="v30 = 0")
    assert desk.review().round == 3
    with pytest.raises(PersonNeeded):
        desk.open(again=True)


def test_asking_the_same_panel_again_spends_a_round(desk, first):
    desk.review(again=True)
    with pytest.raises(PersonNeeded):
        desk.open(again=True)
