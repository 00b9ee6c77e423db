"""Who `tiered` calls, with what, and what its verdict says of the gate."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.actions.opening.request import Request, staffed_policy
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.formats.markdown import verdict_markdown
from reviews.sample.clock import clock_at
from tests.desk import answers, report, rules, seen
from tests.policies.test_tiered import PERSPECTIVES, met, ran, staff
from tests.rules.records import changed, policy


def test_the_verdict_has_the_gates_rationale_and_its_table(desk):
    staff(desk)
    assert "There were no acceptance criteria to check." in verdict_markdown(desk.review())
    desk.say("gate", met(commit=desk.repo.head, path="app.py", line=10) | {"summary": "Line 10 does it."})
    text = verdict_markdown(desk.review(criteria=["It fetches a | b"]))
    assert "The gate's rationale\n\n> Line 10 does it." in text
    assert f"| 1 | It fetches a \\| b | **met** | {desk.repo.head[:10]}, app.py:10 | gate |" in text


def test_a_claimed_ticket_that_could_not_be_read_escalates(desk):
    staff(desk)
    assert rules(desk.review(replace(desk.change(), unread_tickets=["Ticket 9 could not be read."]))) == [
        "ticket_unread"
    ]


def test_a_later_round_adds_no_perspective_that_never_ran(desk):
    staff(desk, *PERSPECTIVES, "regression")
    desk.push(**{f"line{n}": f"v{n} = 0" for n in range(31, 48)})
    desk.say("consistency", report(seen()))
    assert ran(desk.review()) == ["correctness", "consistency"]
    desk.push(line10="v10 = 0")
    desk.say("consistency", report(audit=answers(i1_F1=True)))
    assert ran(desk.review()) == ["consistency", "regression"]


def test_optional_reviewers_rest_on_a_tiny_change(desk):
    staff(desk, extra=[{"name": "extra", "required": False}])
    skipped = {skip.name: skip.reason for skip in desk.review().skipped}
    assert (skipped["extra"], desk.runs("extra")) == ("It is optional, and the change is tiny.", 0)


def test_a_bare_acceptance_does_not_clear_a_must_fix(desk):
    staff(desk)
    desk.say("correctness", report(seen(severity="minor", tag="consider", must_fix=True)))
    desk.say("gate", {"criteria": [], "audit": [{"finding": "i1-F1", "accepted": True}]})
    assert desk.review().outcome == "changes_requested"


@pytest.mark.parametrize(
    ("paths", "model", "checks"),
    [
        (["docs/a.md"], "openai:small", ["spell"]),
        (["docs/a.md", "app.py"], "openai:usual", ["spell", "all"]),
        (["Makefile"], "openai:large", ["all"]),
    ],
)
def test_a_model_for_each_risk_and_a_check_for_each_group_of_paths(desk, paths, model, checks):
    tiers = {"enabled": True, "models": {"low": "openai:small", "high": "openai:large"}}
    groups = [{"paths": ["docs/**"], "command": ["spell"]}]
    asked = Request(policy=policy("tiered", model="openai:usual", tiers=tiers, check=["all"], checks=groups))
    change = replace(desk.change(), review_bots=["helper[bot]"])
    staffed = staffed_policy(desk.repository, asked, load_config(), [changed(path) for path in paths], change)
    assert {one.model for one in staffed.reviewers} == {model, None}
    assert [one.command[0] for one in staffed.reviewers if one.role == "check"] == checks
    assert [(one.forge, one.required) for one in staffed.reviewers if one.forge] == [("helper[bot]", False)]


def test_a_round_that_runs_long_says_so_while_it_runs(desk):
    staff(desk, extra=[{"name": "slow", "remote": desk.bot.name}])
    round = desk.open()
    assert desk.record(round).warnings == []
    with clock_at(timezone.now() + timedelta(minutes=16)):
        assert "against a budget of 15. It is still running" in desk.record(round).warnings[0].message


def test_a_chapter_that_a_manuscript_brings_in_is_prose(desk):
    main = "\\documentclass{book}\n\\begin{document}\n\\input{parts/one}\n"
    manifest = 'type = "thesis"\nmachine_text_signs = ["in the realm of"]\n'
    desk.rebase({"paper/main.tex": main, "paper/parts/one.tex": "\\input{parts/two.tex}\n"})
    desk.repo.run("reset", "-q", "--hard", "main")
    desk.repo.commit({"paper/parts/two.tex": "It was a dark night.\n"})
    staff(desk, "correctness", "machine_text")
    assert (ran(desk.review()), desk.packet("machine_text")["document_type"]) == (["machine_text"], "book")
    desk.rebase({"paper/manuscript.toml": manifest})
    desk.ticket += 1
    desk.review()
    brief = (desk.replies / "machine_text/brief").read_text()
    assert "thesis" in brief and "in the realm of" in brief and "delve" in brief
    desk.rebase({"paper/manuscript.toml": 'tpye = "thesis"\n'})
    with pytest.raises(Refusal, match="Did you mean 'type'"):
        desk.review()
