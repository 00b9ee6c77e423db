from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.rules.matching.join import Claim, join
from reviews.rules.matching.tracking import Earlier, Place, match
from tests.rules.matching.complaints import LINES, claim_lists, said

TIMEOUT, HANGS = "call has no timeout", "request can hang forever, no timeout is set"
UNMET = "Criterion 1 is not met: "


def earlier(name, *observations):
    lead = observations[0]
    claims = tuple(Claim(reviewer, seen) for reviewer, seen in zip("abc", observations, strict=False))
    return Earlier(name, claims, lead.path, lead.line, lead.end_line, "old")


def as_earlier(groups):
    return [
        Earlier(
            f"F{at}", tuple(Claim(m.reviewer, m.observation) for m in group.members), o.path, o.line, o.end_line, ""
        )
        for at, group in enumerate(groups)
        for o in [group.lead.observation]
    ]


def ties(old, new, place=None):
    return match([earlier("F1", old)], {"F1": place} if place else {}, join([Claim("a", new)])) == {0: "F1"}


def edited(line=40):
    return Place("net.py", line, None, True)


@pytest.mark.parametrize(
    "old, new, place",
    [
        (said(TIMEOUT, 10), said(TIMEOUT, 15, "new.py"), Place("new.py", 15, None, False)),
        (said(TIMEOUT), said(HANGS, 41), None),
        (said(TIMEOUT), said(HANGS, 42), edited()),
        (said(TIMEOUT, severity="nit"), said(TIMEOUT, severity="blocker"), None),
        (said("Line too long (130 > 120)", rule="E501"), said("Line too long (125 > 120)", rule="E501"), edited()),
        (said(TIMEOUT, rule="S113"), said(HANGS), None),
        (said("No docstring", 1, rule="D100"), said("No docstring", 1, rule="D100"), Place("net.py", 30, None, False)),
        (said("The migration drops the orders table", None, None), said("Orders table is dropped", None, None), None),
        (said(TIMEOUT), said("Still not fixed", 90, finding="F1"), None),
        (said(TIMEOUT), said("Still not fixed", None, None, finding="F1"), None),
        (said(TIMEOUT), said(HANGS, path="moved.py", finding="F1"), None),
        (said(UNMET + "orders export", criterion=1), said("Partly met: orders export", None, None, criterion=1), None),
    ],
)
def test_keeps_its_id(old, new, place):
    assert ties(old, new, place)


@pytest.mark.parametrize(
    "old, new, place",
    [
        (said(TIMEOUT), said("token is logged"), None),
        (said(TIMEOUT), said(TIMEOUT, 46), None),
        (said(TIMEOUT), said(TIMEOUT, path="other.py"), None),
        (said(TIMEOUT, 10), said(TIMEOUT, 10), Place("net.py", 30, None, False)),
        (said(TIMEOUT, rule="S113"), said(TIMEOUT, 41, rule="S113"), None),
        (said(TIMEOUT, rule="S113"), said(TIMEOUT, rule="ASYNC109"), None),
        (said("`os` is unused", rule="F401"), said("`sys` is unused", rule="F401"), None),
        (said("unused import os", 1), said("unused import sys", 2), None),
        (said("user_id may be None"), said("order_id may be None"), None),
        (said("Use lazy formatting in the logging call"), said("token is logged"), None),
        (said("SQL injection through name"), said("XSS through name"), None),
        (said("Long query string", severity="nit"), said("Query string takes user input", severity="blocker"), None),
        (said("Bug", None, None, detail="Totals are rounded"), said("Bug", None, None, detail="Mail is lost"), None),
        (said(TIMEOUT), said("Totals are rounded", path="other.py", finding="F1"), None),
        (said(TIMEOUT), said("token is logged", finding="F1"), None),
        (said(UNMET + "orders export", criterion=1), said(UNMET + "mail is sent", criterion=1), None),
        (said(TIMEOUT, criterion=1), said(TIMEOUT, criterion=2), None),
        (said(TIMEOUT), said(TIMEOUT, criterion=1), None),
    ],
)
def test_is_a_new_finding(old, new, place):
    assert not ties(old, new, place)


def test_another_issue_on_the_line_never_takes_the_id_and_most_rewordings_keep_it():
    lost = []
    for line in LINES:
        titles = [(issue, title) for issue, wordings in enumerate(line) for title in wordings]
        for (issue, title), (other_issue, other) in permutations(titles, 2):
            tied = ties(said(title), said(other))
            assert issue == other_issue or not tied, (title, other)
            lost += [(title, other)] * (issue == other_issue and not tied)
    assert len(lost) <= 16, lost


def test_neighbours_with_one_title_each_keep_their_own_id():
    olds = [earlier(f"F{line}", said(TIMEOUT, line)) for line in (10, 11)]
    places = {"F10": Place("net.py", 11, None, False), "F11": Place("net.py", 12, None, False)}
    groups = join(Claim("a", said(TIMEOUT, line, index=line)) for line in (10, 11, 12))
    assert match(olds, places, groups) == {1: "F10", 2: "F11"}


def test_an_analyser_that_did_not_lead_still_holds_the_id():
    old = earlier("F1", said(HANGS, 41), said("S113", rule="S113"))
    groups = join([Claim("b", said("S113", 50, rule="S113"))])
    assert match([old], {"F1": Place("net.py", 51, None, False)}, groups) == {0: "F1"}


@given(claim_lists, claim_lists, st.data())
def test_ties_are_one_to_one_whatever_the_order(before, after, data):
    olds, groups = as_earlier(join(before)), join(after + [Claim("e" + name, seen) for name, seen in before[::2]])
    found = {id(groups[at]): name for at, name in match(olds, {}, groups).items()}
    assert len(set(found.values())) == len(found)
    olds, groups = data.draw(st.permutations(olds)), data.draw(st.permutations(groups))
    assert {id(groups[at]): name for at, name in match(olds, {}, groups).items()} == found


@given(claim_lists)
def test_the_same_reports_again_keep_every_id(claims):
    groups = join(claim for claim in claims if not claim.observation.finding)
    assert match(as_earlier(groups), {}, groups) == {at: f"F{at}" for at in range(len(groups))}
