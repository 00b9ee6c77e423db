import pytest

from reviews.actions.decisions.triage import refuse_batch
from reviews.errors import Refusal
from reviews.models import Round
from tests.desk import answers, audited, report, routes, rules, seen


def test_a_clean_panel_approves_without_triage(desk):
    record = desk.review(accept=False)
    assert (record.state, record.outcome, record.integrity, record.seat) == (
        "closed",
        "approved",
        "complete",
        "review/7",
    )
    assert record.passes and record.checkpoint


def test_findings_are_joined_ranked_and_routed(desk):
    desk.use("panel", "a", "b")
    desk.say(
        "a", report(seen("Name is vague", 30, "nit"), seen("The fetch call has no timeout"), seen("Old fault", 20))
    )
    desk.say("b", report(seen("No timeout is set on the fetch call", 11, "blocker"), seen("Old nit", 21, "nit")))
    waiting = desk.review(accept=False)
    assert (waiting.state, waiting.outcome, waiting.work_items) == ("triage", None, [])
    assert [(f.severity, f.agreement, f.in_scope, f.proposed, f.disposition) for f in waiting.findings] == [
        ("blocker", 2, True, "feature", None),
        ("major", 1, False, "ticket", None),
        ("nit", 1, True, "inline_fix", None),
        ("nit", 1, False, "drop", None),
    ]
    record = desk.triage(waiting)
    assert (record.outcome, record.revision_request) == ("changes_requested", ["i1-F1"])
    assert [(item.number, item.finding, item.parent) for item in record.work_items] == [(1, "i1-F1", "ticket 7")]


def test_a_second_round_audits_the_first(desk):
    desk.say("a", report(seen(), seen("The result is never checked", 30)))
    desk.review()
    desk.push(line10="v10 = fetch(10, timeout=5)")
    desk.resolve("i1-F1")
    desk.say("a", report(audit=answers(i1_F1=True, i1_F2=False)))
    record = desk.review()
    assert audited(record) == {"i1-F1": "accepted", "i1-F2": "refused"}
    assert (record.round, record.outcome, rules(record)) == (2, "changes_requested", ["audit_refused"])
    assert record.audit[0].resolution.revision == desk.repo.head


def test_a_refused_batch_escalates_and_is_carried(desk):
    desk.say("a", report(seen()))
    first = desk.review(accept=False)
    refuse_batch(desk.teammate, desk.round(first), "noise")
    assert rules(desk.record(first))[0] == "batch_refused"
    desk.push(line30="v30 = 0")
    desk.say("a", report())
    second = desk.review(accept=False)
    assert routes(second) == {"i1-F1": "feature"} and second.findings[0].carried


def test_a_refusal_writes_nothing(desk):
    desk.repo.commit({"b.py": "x = 1\n"}, "More\n\nTicket: 404")
    with pytest.raises(Refusal, match="ticket 404, which does not exist"):
        desk.open()
    assert not Round.objects.exists() and not desk.repository.tickets.exists()
