"""The command that is offered for the next round asks the same reviewers about the same thing."""

from ledger.cli.terminal.next_steps import next_round_command
from reviews.config import load_config
from reviews.rules.vocabulary import Surface
from reviews.sources.change import diff_change, document_change
from tests.desk import CLEAN


def offered(desk, change=None, **request):
    round = desk.open(change, **request)
    return next_round_command(desk.record(round))


def test_a_branch_under_the_default_policy_needs_no_options(desk):
    assert offered(desk, policy="panel") == "review"


def test_only_reports_are_named_again(desk):
    command = offered(desk, model="openai:m", reports={"lint": CLEAN})
    assert command == "review --report FILE"


def test_a_document_keeps_its_name_and_surface(desk):
    plan = document_change("the plan.md", "# Plan\n", load_config().limits)
    assert offered(desk, plan, surface=Surface.PLAN) == "review 'the plan.md' --surface plan"


def test_a_bare_diff_keeps_its_ticket(desk):
    diff = diff_change(desk.change().diff, load_config().limits)
    assert offered(desk, diff) == "review FILE.diff --ticket 7"
