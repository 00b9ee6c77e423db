"""Who answers for an earlier finding, and what counts as an answer."""

import pytest

from reviews.actions.decisions.verdicts import answer_audit
from reviews.errors import Conflict, Forbidden, Refusal
from reviews.queries.seats.work import work_of
from tests.desk import CLEAN, answers, audited, report, rules, seen


@pytest.mark.parametrize(
    ("a", "b", "status", "outcome"),
    [
        (True, True, "accepted", "approved"),
        (True, False, "refused", "changes_requested"),
        (None, False, "refused", "changes_requested"),
        (True, None, "unanswered", "escalated"),
        (None, None, "unanswered", "escalated"),
    ],
)
def test_those_who_raised_a_finding_answer_for_it(desk, a, b, status, outcome):
    desk.use("panel", "a", "b", "bystander")
    desk.say("a", report(seen()))
    desk.say("b", report(seen()))
    desk.review()
    desk.push(line10="v10 = 0")
    for name, answer in (("a", a), ("b", b), ("bystander", True)):
        desk.say(name, report(audit=[] if answer is None else answers(i1_F1=answer)))
    record = desk.review()
    assert (audited(record), record.outcome) == ({"i1-F1": status}, outcome)


def test_a_refused_inline_fix_does_not_block(desk):
    desk.say("a", report(seen(severity="minor")), report(audit=answers(i1_F1=False)))
    desk.review()
    record = desk.review(again=True)
    assert (audited(record), record.outcome) == ({"i1-F1": "refused"}, "approved")


def test_the_regression_check_answers_for_an_absent_reviewer(desk, first):
    desk.use("panel", "b", {"name": "check", "lens": "regression"})
    desk.say("check", report(audit=answers(i1_F1=True)))
    record = desk.review()
    assert (record.audit[0].answered_by, record.outcome) == (["check"], "approved")


def test_else_a_person_answers(desk, first):
    desk.use("panel", "b")
    desk.say("b", report(audit=answers(i1_F1=True)))
    record = desk.review()
    assert rules(record) == ["audit_unanswered"]
    with pytest.raises(Forbidden):
        answer_audit(desk.bot, desk.round(record), "i1-F1", True, "fine")
    answer_audit(desk.teammate, desk.round(record), "i1-F1", True, "I looked")
    assert desk.record(record).outcome == "approved" and work_of(desk.seat.ticket)[0].state == "done"


def test_a_person_cannot_answer_over_a_refusal(desk, first):
    record = desk.review(again=True)
    with pytest.raises(Conflict, match="not waiting for an answer"):
        answer_audit(desk.lead, desk.round(record), "i1-F1", True, "fine")


def test_an_analyser_answers_by_running_again_on_that_file(desk):
    desk.use("panel", {"name": "a", "analyser": True}, "b", max_rounds=9)
    desk.say("a", report(seen(rule="T1")))
    desk.review()
    base = desk.repo.head
    desk.push(line30="v30 = 0")
    assert audited(desk.review(desk.change(base=base))) == {"i1-F1": "refused"}
    desk.use("panel", {"name": "a", "analyser": True, "reads": ["*.go"]}, "b", max_rounds=9)
    assert audited(desk.review()) == {"i1-F1": "unanswered"}
    desk.use("panel", {"name": "a", "analyser": True}, "b", max_rounds=9)
    assert audited(desk.review()) == {"i1-F1": "accepted"}


@pytest.mark.parametrize("triaged", [True, False])
def test_an_analyser_that_takes_a_models_name_cannot_clear_its_finding_by_silence(desk, triaged):
    desk.say("a", report(seen()))
    desk.review(accept=triaged)
    desk.push(line30="v30 = 0")
    desk.use("panel", {"name": "a", "analyser": True})
    record = desk.review()
    assert audited(record).get("i1-F1") != "accepted"
    assert record.outcome == ("escalated" if triaged else "changes_requested")


def test_a_persons_withdrawal_settles_and_a_bots_is_audited(desk, first):
    desk.resolve("i1-F1", "withdrawn", actor=desk.bot, reason="not needed")
    desk.say("a", CLEAN)
    assert desk.review(again=True).outcome == "escalated"
    desk.resolve("i1-F1", "withdrawn", reason="not needed")
    desk.say("a", report(seen()))
    assert desk.review(again=True, accept=False).outcome == "approved"


@pytest.mark.parametrize(
    ("key", "kind", "details", "code"),
    [
        ("i1-F9", "superseded", {}, "unknown_finding"),
        ("i1-F1", "addressed", {"revision": "f" * 40}, "unknown_revision"),
        ("i1-F1", "withdrawn", {"reason": " "}, "reason_required"),
    ],
)
def test_bad_resolutions_are_refused(desk, first, key, kind, details, code):
    with pytest.raises(Refusal) as caught:
        desk.resolve(key, kind, **details)
    assert caught.value.code == code
