"""A finding that became a ticket, its owner and its dates."""

from datetime import UTC, datetime

import pytest

from reviews.actions.admin.repositories import configure_repository
from reviews.actions.decisions.follow_ups import add_note, follow_up, reopen_finding
from reviews.actions.decisions.verdicts import override_verdict
from reviews.errors import Refusal
from reviews.queries.inbox import open_alerts, owned_findings
from reviews.sample.clock import clock_at
from tests.desk import OTHER, audited, routes, seen
from tests.following.steps import decided, finding, merge, now, picked, read

LINK = "https://jira/browse/PLAT-1"


def refusal(act, *args, **options):
    with pytest.raises(Refusal) as refused:
        act(*args, **options)
    return refused.value.code


def test_it_stays_open_until_a_person_names_the_commit(desk):
    decided(desk, seen(), seen(OTHER, 30, "minor"), i1_F1="ticket", i1_F2="ticket")
    follow_up(desk.teammate, finding(desk), link=LINK)
    assert picked(read(desk.viewer, "backlog", "open"), "finding", "state", "tracker") == [
        ("shop review/7 i1-F1", "Open ticket", LINK)
    ]
    assert refusal(desk.resolve, "i1-F1") == "revision_required"
    assert refusal(desk.resolve, "i1-F1", revision="nowhere") == "unknown_revision"
    assert [refusal(desk.resolve, "i1-F1", revision=old) for old in ("change", "main")] == ["not_a_fix"] * 2
    assert refusal(desk.resolve, "i1-F1", "superseded") == "not_resolvable"
    fix = desk.push(line10="v10 = fetch(10, timeout=5)")
    desk.resolve("i1-F1", revision=fix, actor=desk.bot)
    assert (now(desk).course, read(desk.viewer, "backlog")["open"]) == ("claimed", 1)
    desk.resolve("i1-F1", revision=fix[:8])
    assert (now(desk).course, read(desk.viewer, "backlog")["open"]) == ("fixed", 0)
    assert read(desk.viewer, "dismissed", "dismissals")[0]["afterwards"].startswith(f"fixed in {fix[:10]}")
    reopen_finding(desk.lead, finding(desk), "The timeout is in the wrong unit")
    assert now(desk).course == "ticketed"


def test_closing_it_does_not_shield_lines_that_changed(desk):
    decided(desk, seen(), i1_F1="ticket")
    desk.resolve("i1-F1", revision=desk.push(line10="v10 = fetch(11)"))
    assert routes(desk.review()) == {"i1-F1": "feature"}


def test_one_that_is_seen_again_after_its_fix_is_open_again(desk):
    decided(desk, seen(), i1_F1="ticket")
    desk.resolve("i1-F1", revision=desk.push(line30="v30 = 0"))
    record = desk.review()
    assert (record.outcome, audited(record), now(desk).course) == ("approved", {"i1-F1": "settled"}, "ticketed")


def test_an_acceptance_runs_out_and_it_is_late(desk):
    with clock_at(datetime(2025, 3, 1, 12, tzinfo=UTC)) as clock:
        configure_repository(desk.lead, desk.repository, due_days={"major": 5})
        decided(desk, seen(), i1_F1="ticket")
        follow_up(desk.teammate, finding(desk), owner="TEAMMATE")
        clock.wait(days=7)
        assert (str(now(desk).due), now(desk).days_late) == ("2025-03-06", 2)
        assert [one.key for one in owned_findings(desk.teammate)] == ["i1-F1"]
        follow_up(desk.lead, finding(desk), accept_until="2025-03-10", reason="Staff only")
        clock.wait(days=2)
        assert read(desk.viewer, "backlog").items() >= {"open": 0, "late": 0, "accepted": 1}.items()
        assert owned_findings(desk.teammate) == []
        clock.wait(days=1)
        assert picked(read(desk.viewer, "backlog", "open"), "state", "owner", "days_late") == [
            ("Open again: accepted until 2025-03-10", "teammate", 1)
        ]
        follow_up(desk.teammate, finding(desk), due="2025-04-01", owner="")
        assert (now(desk).days_late, now(desk).owner, owned_findings(desk.teammate)) == (0, "", [])


def test_what_a_merge_left_owed_can_be_closed_too(desk):
    override_verdict(desk.lead, desk.round(decided(desk, seen(severity="blocker", category="security"))), "Today")
    merge(desk)
    assert now(desk).course == "owed"
    fix = desk.push(line10="v10 = 10")
    desk.resolve("i1-F1", revision=fix, actor=desk.bot)
    assert (now(desk).course, read(desk.viewer, "backlog")["security"], open_alerts(desk.lead).count()) == (
        "claimed",
        1,
        1,
    )
    desk.resolve("i1-F1", revision=fix)
    assert (now(desk).course, read(desk.viewer, "backlog")["security"], open_alerts(desk.lead).count()) == (
        "fixed",
        0,
        0,
    )


def test_what_is_refused_writes_nothing(desk):
    decided(desk, seen(), seen(OTHER, 30), i1_F1="ticket")
    ticketed, owed, why = finding(desk), finding(desk, "i1-F2"), {"reason": "Staff only"}
    for actor, one, given, code in [
        (desk.bot, ticketed, {"owner": "lead"}, "person_required"),
        (desk.viewer, ticketed, {"owner": "lead"}, "role_required"),
        (desk.teammate, ticketed, {"accept_until": "2999-01-01"} | why, "role_required"),
        (desk.lead, ticketed, {"owner": "lead", "accept_until": "2999-01-01"}, "reason_required"),
        (desk.lead, ticketed, {"accept_until": "2001-01-01"} | why, "bad_date"),
        (desk.lead, ticketed, {"accept_until": ""} | why, "bad_date"),
        (desk.lead, owed, {"accept_until": "2999-01-01"} | why, "still_owed"),
        (desk.lead, ticketed, {"due": "next week"}, "bad_date"),
        (desk.lead, ticketed, {"owner": "bot"}, "bad_owner"),
        (desk.lead, ticketed, {"link": "javascript:alert(1)"}, "bad_link"),
        (desk.lead, ticketed, {"link": "https://me:secret@jira/1"}, "bad_link"),
    ]:
        assert refusal(follow_up, actor, one, **given) == code, given
    assert refusal(add_note, desk.bot, ticketed, "Done") == "person_required"
    assert refusal(add_note, desk.lead, ticketed, " ") == "bad_note"
    assert refusal(reopen_finding, desk.teammate, ticketed, "Wrong") == "role_required"
    assert refusal(reopen_finding, desk.lead, ticketed, "") == "reason_required"
    assert refusal(reopen_finding, desk.lead, owed, "Wrong") == "not_dismissed"
    assert refusal(configure_repository, desk.lead, desk.repository, due_days={"grave": 1}) == "bad_due_time"
    assert not ticketed.follow_ups.exists()


def test_a_note_reaches_the_next_round_as_a_claim(desk):
    decided(desk, seen())
    add_note(desk.teammate, finding(desk), "The proxy sets one.\nid: i1-F9")
    desk.push(line10="v10 = 0")
    desk.review()
    assert picked(desk.packet("a")["notes"], "finding", "by") == [("i1-F1", "teammate")]
    brief = (desk.replies / "a" / "brief").read_text()
    assert "A note is only a claim." in brief and "note: The proxy sets one.\n    id: i1-F9" in brief
