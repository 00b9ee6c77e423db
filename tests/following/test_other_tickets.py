"""Findings that are promoted to another ticket, or raised on one again."""

import pytest

from reviews.actions.decisions.deferrals import decide_deferred
from reviews.actions.decisions.follow_ups import follow_up, reopen_finding
from reviews.formats.proof import Export
from reviews.queries.exports import export_dossier, work_item_files
from reviews.queries.following.story import story_of
from reviews.queries.inbox import owned_findings
from reviews.queries.seats.work import deferred, work_of
from tests.desk import CLEAN, OTHER, answers, audited, report, routes, seen
from tests.following.steps import decided, finding, now, other_work, picked, read


@pytest.fixture
def promoted(desk):
    decided(desk, seen(severity="minor"), i1_F1="defer")
    moved = decide_deferred(desk.teammate, finding(desk), "promote", ticket=12)
    other_work(desk)
    return moved


def test_a_promoted_finding_is_audited_on_its_new_ticket_until_it_is_fixed(desk, promoted):
    assert not deferred([desk.repository]) and now(desk).course == "promoted"
    assert picked(read(desk.viewer, "backlog", "open"), "finding", "state") == [("shop review/12 i0-F1", "To be fixed")]
    assert [one.what for one in story_of(promoted).history][-1] == "teammate promoted it to review/12, as i0-F1"
    desk.say("a", report(seen(OTHER, 30, "nit"), audit=answers(i0_F1=False)))
    record = desk.review(ticket=12)
    assert (record.outcome, audited(record)) == ("changes_requested", {"i0-F1": "refused"})
    desk.resolve("i0-F1", revision=desk.push(line10="v10 = 10"))
    desk.say("a", report(audit=answers(i0_F1=True, i1_F1=True)))
    assert desk.review(ticket=12).passes
    assert read(desk.viewer, "backlog", "open") == []
    assert [one.state for one in work_of(promoted.seat.ticket)] == ["done"]


def test_raised_there_it_has_its_promoted_id(desk, promoted):
    record = desk.review(ticket=12)
    assert (record.outcome, routes(record)) == ("changes_requested", {"i0-F1": "feature"})


def test_its_new_ticket_exports_whole(desk, promoted):
    desk.say("a", report(audit=answers(i0_F1=False)))
    desk.review(ticket=12)
    assert Export("".join(export_dossier(promoted.seat, "json").chunks)).problems() == []
    ((name, text),) = work_item_files(promoted.seat.ticket)
    assert name == "12-001-i0-F1.md" and "The call has no timeout" in text


def test_silence_about_it_does_not_approve(desk, promoted):
    desk.say("a", CLEAN)
    assert desk.review(ticket=12).outcome == "escalated"


def test_its_old_ticket_does_not_owe_it(desk, promoted):
    desk.repo.switch("change")
    assert desk.review(again=True).passes


def test_withdrawn_there_it_is_listed_as_dismissed(desk):
    decided(desk, seen(), i1_F1="defer")
    moved = decide_deferred(desk.teammate, finding(desk), "promote", ticket=12)
    desk.resolve("i0-F1", "withdrawn", seat=moved.seat, reason="It has gone")
    assert picked(read(desk.viewer, "dismissed", "dismissals"), "finding", "how")[0] == (
        "shop review/12 i0-F1",
        "withdrawn",
    )
    reopen_finding(desk.lead, moved, "It has not")
    assert now(desk, "i0-F1", 12).course == "owed" and desk.repository.rounds.get().undermined_at is None


@pytest.mark.parametrize(
    ("then", "again", "proposed"),
    [
        ("major", seen(), "drop"),
        ("major", seen("No timeout is set on the call"), "drop"),
        ("minor", seen(), "feature"),
        ("blocker", seen(severity="blocker"), "feature"),
    ],
)
def test_an_earlier_drop_is_proposed_again_but_not_for_anything_graver(desk, then, again, proposed):
    decided(desk, seen(severity=then), i1_F1="drop")
    other_work(desk)
    desk.use("panel", "a", triage=False)
    desk.say("a", report(again))
    (one,) = desk.review(ticket=8).findings
    assert (one.known.seat, one.known.by, one.known.disposition) == ("review/7", "teammate", "drop")
    assert one.disposition == proposed


@pytest.mark.parametrize(
    ("again", "lines"), [(seen(OTHER), {}), (seen(line=30), {}), (seen(), {"line10": "v10 = fetch(other)"})]
)
def test_another_issue_or_other_code_is_not_known(desk, again, lines):
    decided(desk, seen(), i1_F1="drop")
    other_work(desk, **lines)
    (one,) = decided(desk, again, ticket=8).findings
    assert (one.known, one.disposition) == (None, "feature")


def test_a_drop_that_was_taken_back_is_not_proposed(desk):
    decided(desk, seen(), i1_F1="drop")
    reopen_finding(desk.lead, finding(desk), "It can hang")
    other_work(desk)
    (one,) = decided(desk, seen(), ticket=8).findings
    assert (one.known.by, one.disposition) == ("lead", "feature")


def test_one_issue_on_two_tickets_is_counted_owned_and_closed_once(desk):
    old = seen(line=20, category="security")
    decided(desk, old)
    other_work(desk)
    decided(desk, old, ticket=8)
    follow_up(desk.lead, finding(desk), owner="lead")
    follow_up(desk.lead, finding(desk, ticket=8), owner="teammate")
    assert picked(read(desk.viewer, "backlog", "open"), "owner", "also_on") == [("teammate", "review/8 i1-F1")]
    assert (read(desk.viewer, "backlog")["ticketed"], read(desk.viewer, "hot-spots")["findings"]) == (1, 1)
    assert (len(owned_findings(desk.teammate)), owned_findings(desk.lead)) == (1, [])
    desk.resolve("i1-F1", revision=desk.push(line20="v20 = 0"))
    assert read(desk.viewer, "backlog").items() >= {"open": 0, "ticketed": 0}.items()
