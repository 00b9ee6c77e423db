"""A large round takes another way to its verdict. Here a few findings count as many."""

import json

import pytest
from django.db import connection

from reviews.actions import journal
from reviews.actions.decisions.submissions import submit_report
from reviews.actions.decisions.triage import triage_batch
from reviews.actions.pipeline import advance, large_rounds
from reviews.actions.pipeline.cancel import cancel_round
from reviews.errors import TooLarge
from reviews.formats.proof import Export
from reviews.models import Finding, Seal
from reviews.queries.rounds.record import as_shown, build_record, record_document
from reviews.queries.verify import verify_ledger
from reviews.rules.record.sealing import sealed_text
from reviews.rules.text import canonical
from tests.desk import OTHER, answers, audited, report, seen

THREE = report(seen(), seen(OTHER, 30), seen("The name misleads", 50, "nit"))


@pytest.fixture(autouse=True)
def _few_are_many(monkeypatch):
    monkeypatch.setattr(large_rounds, "MANY_FINDINGS", 1)
    monkeypatch.setattr(journal, "_MANY", 1)


@pytest.fixture
def while_joining(monkeypatch):
    """Has something happen after each join is worked out and before it is written. Gives the joins' depths."""
    depths, work_out = [], advance.work_out_join

    def arrange(happen):
        def interrupted(round, record):
            depths.append(len(connection.atomic_blocks))
            joined = work_out(round, record)
            happen(round)
            return joined

        monkeypatch.setattr(advance, "work_out_join", interrupted)
        return depths

    return arrange


def test_it_is_sealed_as_any_other_round_would_be(desk):
    desk.say("a", THREE, report(seen(), audit=answers(i1_F2=True)))
    first = desk.review()
    desk.push(line30="v30 = checked(30)")
    second = desk.review()
    assert (first.outcome, len(first.findings), len(first.work_items)) == ("changes_requested", 3, 2)
    assert (audited(second)["i1-F1"], audited(second)["i1-F2"]) == ("refused", "accepted")
    for round in map(desk.round, (first, second)):
        afresh = sealed_text(as_shown(build_record(round, with_digests=True)))
        assert Seal.objects.get(round=round).record.text == afresh
        assert Export(json.dumps(record_document(round))).problems() == []
    assert verify_ledger() == []


def test_its_triage_leaves_the_verdict_to_a_worker(desk):
    desk.say("a", THREE)
    round = desk.round(desk.review(accept=False))
    triage_batch(desk.teammate, round)
    assert round.state == "running"
    assert desk.run(round).outcome == "changes_requested"


def test_a_remote_reviewer_need_not_wait_for_a_worker(desk):
    desk.use("panel", {"name": "far", "remote": desk.bot.name})
    assert desk.open(reports={"given": THREE}).assignments.get(reviewer="far").deadline


def test_a_join_is_not_written_over_a_cancellation(desk, while_joining):
    desk.say("a", THREE)
    while_joining(lambda round: cancel_round(desk.lead, desk.round(round), "Not needed"))
    assert desk.review().state == "cancelled"
    assert not Finding.objects.exists() and verify_ledger() == []


@pytest.mark.parametrize(("on_own_ticket", "depths"), [(False, [0]), (True, [0, 0, 0, 1])])
def test_only_its_own_ticket_makes_it_work_again_and_at_last_under_the_lock(desk, while_joining, on_own_ticket, depths):
    other = desk.round(desk.review(ticket=8))
    desk.say("a", THREE)

    def write(round):
        with journal.on_round(desk.round(round if on_own_ticket else other), desk.teammate, "note") as entry:
            entry.note(desk.repository)

    joins = while_joining(write)
    assert len(desk.review().findings) == 3
    assert [depth - len(connection.atomic_blocks) for depth in joins] == depths


@pytest.mark.parametrize("limit", ["report_findings = 2", "report_finding_characters = 50"])
def test_too_many_findings_are_refused_and_never_approved(desk, home, limit):
    (home / "config.toml").write_text(f"[limits]\n{limit}\n")
    name = f"limits.{limit.split()[0]}"
    with pytest.raises(TooLarge, match=name):
        desk.open(reports={"given": THREE})
    desk.say("a", THREE)
    record = desk.review()
    assert record.outcome == "escalated" and name in record.assignments[0].cause
    desk.use("panel", {"name": "far", "remote": desk.bot.name})
    assignment = desk.open().assignments.get()
    with pytest.raises(TooLarge, match=name):
        submit_report(desk.bot, assignment, json.dumps(THREE))
    submit_report(desk.bot, assignment, json.dumps(report(seen())))


@pytest.mark.parametrize("count", [0, 500, 501, 1_001])
def test_a_long_record_has_the_same_text_in_pieces(count):
    findings = [{"line": n, "é": [0.5, None], "a": '"]['} for n in range(count)]
    record = {"id": 1, "findings": findings, "assignments": [{"report": {"findings": findings}}, {"report": None}]}
    assert sealed_text(record | {"seconds": 15.0}) == canonical(record | {"seconds": 15})
