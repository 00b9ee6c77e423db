import json
from dataclasses import replace

import pytest

from reviews.actions.admin.repositories import configure_repository
from reviews.actions.decisions.regroup import merge_findings, split_finding
from reviews.actions.decisions.submissions import add_addendum
from reviews.actions.decisions.triage import Amendment, batch_version, triage_batch
from reviews.actions.decisions.verdicts import override_verdict
from reviews.errors import Conflict, Forbidden, NotFound, Refusal
from reviews.rules.vocabulary import Route
from tests.desk import report, routes, seen


@pytest.fixture
def waiting(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen(severity="blocker"), seen("Name is vague", 30, "nit")))
    desk.say("b", report(seen("The call has no timeout set", 10, "minor")))
    return desk.review(accept=False)


def test_the_record_keeps_what_a_person_changed(desk, waiting):
    record = desk.triage(waiting, i1_F1="drop")
    dropped = record.findings[0]
    assert (record.outcome, record.triage[0].decision, record.triage[0].changed) == ("approved", "amended", ["i1-F1"])
    assert (dropped.proposed, dropped.disposition, dropped.decided_by, dropped.decision_reason) == (
        "feature",
        "drop",
        "teammate",
        "decided",
    )


def test_whatever_a_person_makes_a_feature_blocks(desk, waiting):
    assert desk.triage(waiting, i1_F1="defer", i1_F2="feature").revision_request == ["i1-F2"]


def test_lowering_a_blocker_needs_a_reason(desk, waiting):
    with pytest.raises(Refusal, match="needs a reason: i1-F1"):
        triage_batch(desk.teammate, desk.round(waiting), {"i1-F1": Amendment(Route.TICKET, " ")})
    with pytest.raises(NotFound, match="i1-F9"):
        desk.triage(waiting, i1_F9="drop")
    assert desk.record(waiting).state == "triage"


def test_a_bot_can_at_most_accept_and_settles_nothing(desk, waiting):
    trusted = replace(desk.bot, may_accept=True)
    for actor, amendments in ((desk.bot, {}), (trusted, {"i1_F1": "drop"}), (desk.viewer, {})):
        with pytest.raises(Forbidden):
            desk.triage(waiting, actor=actor, **amendments)
    assert not any(finding.decided_by_person for finding in desk.triage(waiting, actor=trusted).findings)


def test_the_second_of_two_people_is_refused(desk, waiting):
    desk.triage(waiting)
    with pytest.raises(Conflict, match="teammate has triaged it already"):
        desk.triage(waiting, actor=desk.lead, i1_F1="drop")


def test_a_batch_overtaken_by_a_push_is_refused_and_carried(desk, waiting):
    desk.push(line1="\n\nv1 = 1")
    with pytest.raises(Conflict, match="head has moved"):
        desk.triage(waiting)
    desk.say("a", report(seen("Name is vague", 32, "nit")))
    desk.say("b", report())
    record = desk.review(accept=False)
    assert (record.round, desk.record(waiting).state) == (1, "cancelled")
    assert [(f.id, f.line, f.proposed) for f in record.findings] == [
        ("i1-F1", 12, "feature"),
        ("i1-F2", 32, "inline_fix"),
    ]


def test_an_analysers_carried_finding_goes_once_it_is_mended(desk):
    desk.use("panel", {"name": "a", "analyser": True})
    desk.say("a", report(seen()), report())
    desk.review(accept=False)
    desk.push(line10="v10 = 0")
    record = desk.review(accept=False)
    assert (record.findings, record.outcome, record.audit[0].status) == ([], "approved", "accepted")


def test_split_and_merge_are_recorded_and_lose_nothing(desk, waiting):
    round = desk.round(waiting)
    shown = batch_version(round)
    position = [source.reviewer for source in waiting.findings[0].sources].index("b")
    assert split_finding(desk.teammate, round, "i1-F1", [position], "two things") == "i1-F3"
    assert routes(desk.record(round)) == {"i1-F1": "feature", "i1-F3": "inline_fix", "i1-F2": "inline_fix"}
    with pytest.raises(Conflict, match="Look at the batch again"):
        triage_batch(desk.lead, round, version=shown)
    assert merge_findings(desk.teammate, round, ["i1-F2", "i1-F3"]) == "i1-F2"
    record = desk.triage(waiting)
    assert [(f.id, f.agreement, f.severity) for f in record.findings] == [
        ("i1-F1", 1, "blocker"),
        ("i1-F2", 2, "minor"),
    ]
    assert sorted((f.id, f.superseded.kind, *f.superseded.into) for f in record.superseded) == [
        ("i1-F1", "split", "i1-F1", "i1-F3"),
        ("i1-F2", "merge", "i1-F2"),
        ("i1-F3", "merge", "i1-F2"),
    ]


@pytest.mark.parametrize("positions", [[], [0, 1], [5]])
def test_a_split_moves_some_sources_but_not_all(desk, waiting, positions):
    with pytest.raises(Refusal, match="but not all"):
        split_finding(desk.teammate, desk.round(waiting), "i1-F1", positions)


def test_an_override_is_a_leads_and_keeps_what_it_waived(desk, waiting):
    round = desk.round(desk.triage(waiting))
    for actor in (desk.teammate, desk.member("lead-bot", "lead", bot=True)):
        with pytest.raises(Forbidden):
            override_verdict(actor, round, "ship it")
    with pytest.raises(Refusal, match="needs a reason"):
        override_verdict(desk.lead, round, "")
    override_verdict(desk.lead, round, "ship it")
    record = desk.record(round)
    assert (record.outcome, record.passes, record.override.by_author) == ("changes_requested", True, False)
    assert any("i1-F1 (blocker)" in waived for waived in record.override.waived)
    desk.push(line30="v30 = 0")
    assert not desk.record(round).passes and not desk.review().passes


def test_overriding_ones_own_change_is_marked_and_can_be_forbidden(desk, waiting):
    round, author = desk.round(desk.triage(waiting)), replace(desk.lead, aliases=("Author@example.invalid",))
    configure_repository(desk.lead, desk.repository, forbid_self_override=True)
    with pytest.raises(Forbidden, match="wrote this change"):
        override_verdict(author, round, "mine")
    configure_repository(desk.lead, desk.repository, forbid_self_override=False)
    assert override_verdict(author, round, "mine").by_author


def test_an_addendum_belongs_to_its_round_and_the_verdict_is_issued_again(desk):
    desk.say("a", report(seen("Name is vague", 30, "nit")))
    round, late = desk.round(desk.review()), json.dumps(report(seen()))
    with pytest.raises(Forbidden):
        add_addendum(desk.bot, round, "a", late)
    add_addendum(desk.lead, round, "a", late)
    assert (desk.record(round).state, desk.record(round).passes) == ("triage", False)
    record = desk.triage(round)
    assert routes(record) == {"i1-F2": "feature", "i1-F1": "inline_fix"} and record.findings[0].sources[0].index == 1
    assert [verdict.outcome for verdict in record.verdicts] == ["approved", "changes_requested"]
    add_addendum(desk.lead, round, "a", late)
    assert desk.record(round) == record


def test_an_override_does_not_cover_an_addendum(desk, waiting):
    round = desk.round(desk.triage(waiting))
    override_verdict(desk.lead, round, "ship it")
    add_addendum(desk.lead, round, "b", json.dumps(report(seen("Data is lost on retry", 50, "blocker"))))
    assert not desk.triage(round).passes
