import sys

import pytest

from reviews.config import Config
from reviews.reviewers.health import check_reviewer
from reviews.reviewers.model import connection
from reviews.rules.policy.reviewer import Reviewer
from tests.model_servers import Drops, Error, ModelServer, Says


def check(**fields):
    return check_reviewer(Reviewer(name="bot", **fields), Config())


@pytest.mark.parametrize("builtin", ["security", "correctness", "ghost_tests", "clean_code"])
def test_a_builtin_reviews_a_sample(builtin):
    health = check(builtin=builtin)
    assert health.ok, health.message


def test_a_builtin_needs_git(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    health = check(builtin="security")
    assert not health.ok and "git is not installed" in health.message


@pytest.mark.parametrize(
    ("fields", "ok", "words"),
    [
        ({"command": [sys.executable]}, True, "is there"),
        ({"command": [sys.executable], "env": ["UNSET_TOKEN"]}, True, "UNSET_TOKEN"),
        ({"command": ["no-such-linter"]}, False, "Install it"),
        ({"command": ["ruff check ."]}, False, "separate items"),
        ({"command": [__file__]}, False, "chmod"),
        ({"command": ["./review.sh"]}, True, "Not checked"),
        ({"remote": "bot"}, True, "Not checked"),
    ],
)
def test_a_command_is_looked_for(fields, ok, words):
    health = check(**fields)
    assert health.ok == ok and words in health.message + health.remedy


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(
    ("step", "role", "ok", "words"),
    [
        (Says("O", model="m-2026", ending="cut_off"), "reviewer", True, "m-2026 answered"),
        (Error(401, "Bad key: not-a-real-key"), "reviewer", False, "Check the key in TEST_KEY"),
        (Error(404), "reviewer", False, "a model named m"),
        (Error(400, "m does not support tools"), "adjudicator", False, "tools = false"),
        (Drops(), "reviewer", False, "server is running"),
    ],
)
def test_a_model_is_really_asked(monkeypatch, provider, step, role, ok, words):
    monkeypatch.setenv("TEST_KEY", "not-a-real-key")
    monkeypatch.setattr(connection, "FIRST_WAIT", 0.001)
    with ModelServer(step) as server:
        health = check(model=f"{provider}:m", base_url=server.url, api_key_env="TEST_KEY", role=role)
    assert health.ok == ok and words in health.message + health.remedy
    assert "not-a-real-key" not in repr(health)
    assert server.requests[0].body["max_tokens"] <= 1_000


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([Says(calls=[("ping", {})])], "It uses tools."),
        ([Says("OK")], "did not call the tool"),
        ([Error(400, "m does not support tools"), Says("OK")], "It cannot use tools"),
    ],
)
def test_a_model_is_probed_with_a_tool(steps, words):
    with ModelServer(*steps) as server:
        health = check(model="openai:m", base_url=server.url)
    assert (health.ok, words in health.message, server.requests[0].tools) == (True, True, ["ping"])
