"""No false approval: gaps, unread files, retries, budgets and independence."""

import json
from unittest import mock

import pytest

from reviews.actions.decisions.submissions import submit_report
from reviews.actions.opening.retry import retry_round
from reviews.actions.pipeline.cancel import cancel_round
from reviews.actions.pipeline.waking import foreground
from reviews.errors import Conflict, NotFound, Refusal, TooLarge
from reviews.models import Alert, Event
from tests.desk import CLEAN, report, routes, rules, seen

HANGS = {"name": "slow", "command": ["sleep", "60"], "timeout": 0.5, "checkout": False}
LEAK = seen("The access token is written to the log", severity="blocker", category="security")


def states(record):
    return {a.reviewer: a.state for a in record.assignments}


def test_one_of_three_reported_names_both_gaps(desk):
    desk.use("panel", "clean", "limited", HANGS)
    desk.say("limited", None)
    record = desk.review()
    assert states(record) == {"clean": "reported", "limited": "failed", "slow": "missing"}
    assert (record.outcome, record.integrity, record.passes) == ("escalated", "degraded", False)
    assert "1 of 3 reviewers reported" in record.summary
    assert "limited did not report" in record.summary and "it broke" in record.summary and "slow did" in record.summary


@pytest.mark.parametrize("raw", ["Looks good to me!", '{"findings": [{"title": "a"}, {"title": "b"}, {"ti'])
def test_prose_and_cut_off_reports_are_malformed_and_kept(desk, raw):
    desk.say("a", raw)
    record = desk.review()
    assert (states(record), record.outcome, record.integrity) == ({"a": "malformed"}, "escalated", "not_run")
    assert record.assignments[0].raw == raw


def test_an_optional_reviewer_that_fails_is_a_warning(desk):
    desk.use("panel", "a", {"name": "extra", "required": False})
    desk.say("extra", None)
    record = desk.review()
    assert (record.outcome, record.integrity) == ("approved", "complete")
    assert [warning.rule for warning in record.warnings] == ["optional_reviewer_failed"]


def test_optional_reviewers_alone_read_nothing(desk):
    desk.use("panel", {"name": "extra", "required": False})
    assert rules(desk.review()) == ["unread"]


def test_asking_again_retries_only_what_is_missing(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen()))
    desk.say("b", None, CLEAN)
    first = desk.review()
    assert (first.outcome, routes(first), first.findings[0].disposition) == ("escalated", {"i1-F1": "feature"}, None)
    second = desk.review()
    assert (second.retry_of, second.round, second.outcome) == (first.id, 1, "changes_requested")
    assert routes(second) == {"i1-F1": "feature"}
    assert (desk.runs("a"), desk.runs("b")) == (1, 2)
    assert desk.review().id == second.id


def test_one_reviewer_can_be_retried_alone(desk):
    desk.use("panel", "a", "b", "c")
    desk.say("b", None, CLEAN)
    desk.say("c", None, CLEAN)
    first = desk.review()
    with pytest.raises(NotFound, match="did not report: b, c"):
        retry_round(desk.teammate, desk.round(first), "a")
    with foreground():
        second = desk.run(retry_round(desk.teammate, desk.round(first), "b"))
    assert (states(second), second.outcome) == ({"a": "reported", "b": "reported", "c": "failed"}, "escalated")
    with pytest.raises(Conflict, match="only the newest"):
        retry_round(desk.teammate, desk.round(first))


def test_the_same_inputs_give_the_same_round_unless_asked_again(desk):
    first = desk.review()
    assert desk.review().id == first.id and desk.runs("a") == 1
    assert desk.review(criteria=["It is fast"]).round == 2
    assert desk.review(again=True).round == 3


@pytest.mark.parametrize(
    ("files", "outcome", "unread"),
    [
        ({"main.go": "package main\n"}, "escalated", ["main.go"]),
        ({"hidden.py": b"x = 1\0\n"}, "escalated", ["hidden.py"]),
        (
            {"notes.md": "x\n", "uv.lock": "version = 1\n", "a and b.png": b"\0\1"},
            "approved",
            ["a and b.png", "notes.md", "uv.lock"],
        ),
    ],
)
def test_unread_source_forbids_approval_and_other_files_are_listed(desk, files, outcome, unread):
    desk.use("panel", {"name": "a", "reads": ["*.py"]})
    desk.repo.commit(files)
    record = desk.review()
    assert (record.outcome, record.unread) == (outcome, unread)
    assert outcome == "approved" or "--model" in record.summary


def test_a_change_without_code_says_so(desk):
    base = desk.repo.head
    desk.repo.commit({"README.md": "# The shop\n"})
    assert rules(desk.review(desk.change(base=base), policy="panel")) == ["no_code_changed"]


def test_no_report_shows_while_a_peer_is_at_work(desk):
    desk.use("panel", {"name": "remote", "remote": desk.bot.name})
    record = desk.record(desk.open(reports={"early": report(seen("A secret opinion"))}))
    assert states(record) == {"remote": "open", "early": "reported"}
    assert "secret opinion" not in record.model_dump_json()


def test_a_remote_reviewer_in_a_retry_is_not_independent(desk):
    desk.use("panel", "a", {"name": "remote", "remote": desk.bot.name, "timeout": 0.2})
    desk.say("a", report(seen()))
    desk.review()
    retry = desk.open()
    assignment = retry.assignments.get(state="open")
    with mock.patch("django.utils.timezone.now", return_value=assignment.started_at):
        submit_report(desk.bot, assignment, json.dumps(report(seen())))
    assert [(f.agreement, f.independent) for f in desk.run(retry).findings] == [(2, False)]


def test_the_same_report_twice_does_not_agree_with_itself(desk):
    record = desk.review(reports={"one": report(seen()), "two": report(seen())})
    assert [finding.agreement for finding in record.findings] == [1]


def test_a_report_for_another_revision_is_refused(desk):
    with pytest.raises(Refusal, match="is for revision 0123456789"):
        desk.open(reports={"old": report(revision="0123456789")})
    desk.say("a", report(revision="0123456789"))
    assert states(desk.review()) == {"a": "malformed"}


def test_an_artifact_has_one_running_round_and_a_new_head_cancels_it(desk):
    running = desk.open()
    with pytest.raises(Conflict, match="still running"):
        desk.open(again=True)
    desk.push(line10="v10 = 0")
    assert desk.review().round == 1
    assert (desk.record(running).state, desk.record(running).outcome) == ("cancelled", None)


def test_a_head_that_moves_during_the_review_cancels_it(desk):
    desk.unconfine()
    commit = f"cd {desk.repo.path} && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m more"
    desk.use("panel", {"name": "a", "command": ["sh", "-c", f"{commit} && echo '{{\"findings\": []}}'"]})
    record = desk.review()
    assert (record.state, record.passes) == ("cancelled", False)


def test_a_new_head_makes_a_verdict_stale(desk):
    record = desk.review()
    desk.push(line10="v10 = 0")
    assert desk.record(record).stale and not desk.record(record).passes


def test_a_cancelled_round_has_no_outcome_and_does_not_count(desk):
    round = desk.open()
    cancel_round(desk.teammate, round)
    assert (desk.record(round).outcome, states(desk.record(round))) == (None, {"a": "missing"})
    assert desk.review().round == 1


def test_a_security_blocker_alerts_at_once_and_only_once(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(LEAK))
    desk.say("b", report(LEAK | {"title": "The log gets the access token"}))
    round = desk.open(reports={"early": report(LEAK)})
    assert Alert.objects.count() == 1 and not round.review_closed
    desk.triage(desk.run(round))
    desk.push(line1="\n" * 12 + "v1 = 1")
    desk.say("a", report(LEAK | {"line": 22}, seen("SQL injection in the query", 42, "blocker", category="security")))
    desk.say("b", CLEAN)
    desk.review()
    assert [alert.line for alert in Alert.objects.order_by("id")] == [10, 42]
    assert Event.objects.filter(kind="security_alert").count() == 2


def test_a_security_blocker_out_of_scope_is_an_urgent_ticket(desk):
    desk.use("panel", "a", routing={"out_of_scope": {"blocker": "drop"}})
    desk.say("a", report(LEAK | {"line": 20, "confidence": 1}))
    record = desk.review()
    (finding,) = record.findings
    assert (record.outcome, finding.proposed, finding.urgent, finding.alert) == ("approved", "ticket", True, True)


def test_an_analysers_observations_out_of_scope_are_only_counted(desk):
    desk.use("panel", {"name": "a", "analyser": True})
    desk.say("a", report(seen("Old", 20, "major"), seen("Ancient crash", 40, "blocker"), seen("New", 10, "minor")))
    record = desk.review()
    assert {finding.title: finding.proposed for finding in record.findings} == {
        "Ancient crash": "ticket",
        "New": "inline_fix",
    }
    assert (record.assignments[0].out_of_scope, len(record.assignments[0].report.findings)) == (1, 3)


def test_a_reviewer_on_trial_never_affects_the_outcome(desk):
    desk.use("panel", "a", {"name": "new", "trial": True}, {"name": "broken", "trial": True})
    desk.say("a", report(seen(severity="minor")))
    desk.say("new", report(seen(severity="blocker"), seen("Loop never ends", 50, "blocker")))
    desk.say("broken", None)
    record = desk.review()
    assert record.outcome == "approved"
    assert [(f.severity, f.agreement, len(f.sources), f.disposition) for f in record.findings] == [
        ("minor", 1, 2, "inline_fix"),
        ("blocker", 1, 1, "drop"),
    ]


@pytest.mark.parametrize(
    ("tokens", "outcome", "warned"),
    [(499_999, "approved", 0), (500_000, "approved", 1), (999_999, "approved", 1), (1_000_000, "escalated", 0)],
)
def test_the_token_budget_warns_and_then_stops(desk, tokens, outcome, warned):
    desk.say("a", report(usage={"model": "m", "input_tokens": tokens - 1, "output_tokens": 1}))
    record = desk.review()
    assert (record.outcome, len(record.warnings), record.telemetry.tokens) == (outcome, warned, tokens)


def test_the_time_budget_cuts_a_deadline_short(desk):
    desk.use("panel", HANGS | {"timeout": 60}, budget={"stop_minutes": 0.01})
    assert "budget" in rules(desk.review())


def test_unknown_usage_is_not_zero(desk):
    used = desk.review().telemetry
    assert (used.tokens, used.cost, used.unmetered) == (None, None, ["a"])


def test_a_round_has_at_most_25_reviewers(desk):
    desk.use("panel", *(f"r{n}" for n in range(26)))
    with pytest.raises(TooLarge, match="limit of 25"):
        desk.open()
