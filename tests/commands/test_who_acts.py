"""A command acts as an agent, a person or a script."""

import json
import os

import pytest

from reviews.actions.admin.local_user import local_actor, local_user
from reviews.caller import calling_kind
from reviews.errors import Refusal
from tests.desk import report, seen
from tests.hosts import write_policy


@pytest.mark.parametrize(
    ("variables", "at_terminal", "kind"),
    [
        ({}, True, "person"),
        ({}, False, "script"),
        ({"CI": "true"}, True, "script"),
        ({"CURSOR_TRACE_ID": "1", "CLAUDECODE": "0", "REVIEW_LEDGER_AGENT": ""}, True, "person"),
        ({"CLAUDECODE": "1"}, True, "agent"),
        ({"CODEX_THREAD_ID": "0199"}, False, "agent"),
        ({"REVIEW_LEDGER_AGENT": "helper"}, True, "agent"),
    ],
)
def test_the_kind(variables, at_terminal, kind, monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda file: at_terminal)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert calling_kind() == kind


def test_an_agent_has_its_users_names_and_never_a_persons_account(db, repo, monkeypatch):
    repo.run("config", "user.name", "Dana Work")
    repo.run("config", "user.email", "dana@work.invalid")
    monkeypatch.setenv("GEMINI_CLI", "1")
    actor = local_actor(repo.path / ".git")
    assert (actor.name, actor.is_bot) == ("gemini-cli", True)
    assert {"Dana Work", "dana@work.invalid", local_user().username} <= set(actor.aliases)
    for name in (local_user().username, "ledger", "two words"):
        monkeypatch.setenv("REVIEW_LEDGER_AGENT", name)
        with pytest.raises(Refusal, match="REVIEW_LEDGER_AGENT"):
            local_actor()


@pytest.mark.parametrize("person", [True, False])
def test_only_an_acceptance_at_a_terminal_is_a_persons(cli, shop, person):
    write_policy(cli, "panel", {"name": "a", "command": ["echo", json.dumps(report(seen(line=2)))]}, extends="panel")
    assert cli.json("review", "--accept", status=1, person=person)["findings"][0]["decided_by_person"] is person


def test_an_agent_cannot_talk_a_blocker_away(cli, shop):
    cli.env["REVIEW_LEDGER_AGENT"] = "helper"
    cli("review", "--ticket", 5, status=3)
    refused = cli("triage", 1, "--set", "i1-F1=drop:It is fine", status=2, person=True).stderr
    assert "REVIEW_LEDGER_AGENT is set" in refused
    assert cli.json("triage", 1, "--accept")["findings"][0]["decided_by"] == "helper"
    assert "audits that" in cli("resolve", "review/5", "i1-F1", "withdrawn", "--reason", "Trust me").stdout
    assert cli("review", "--again", "--accept", status=None).returncode in (1, 3)
    for words in ("override 2 --reason x", "user add eve --admin", "token create --personal"):
        assert "person" in cli(*words.split(), status=2).stderr
