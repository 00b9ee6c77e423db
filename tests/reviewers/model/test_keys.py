import logging

import pytest

from reviews.config import Config, ModelSettings
from reviews.reviewers.model import endpoint
from reviews.reviewers.model.conversation import NoReport
from reviews.reviewers.model.endpoint import find_endpoint
from reviews.rules.policy.reviewer import Reviewer
from tests.model_servers import Error, Raw, Says

KEY = "not-a-real-key-0123456789"
ELSEWHERE = "https://models.example.invalid/v1"


@pytest.mark.parametrize(
    "answer",
    [
        Error(401, f"Incorrect API key provided: {KEY}"),
        Raw(f"You sent {KEY}".encode()),
        Says({"findings": [{"title": f"The header was {KEY}"}]}, model=KEY),
        Says(f"No. {KEY}", ending="refused"),
    ],
)
def test_a_key_reaches_the_server_and_nothing_else(server, review, provider, monkeypatch, caplog, answer):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", f"{KEY}\n")
    server.script(answer)
    reply = review()
    assert {KEY, f"Bearer {KEY}"} & set(server.requests[0].headers.values())
    assert "[key]" in repr(reply)
    assert KEY not in repr(reply) + caplog.text


def test_an_address_that_is_not_trusted_gets_nothing_from_the_environment(server, review, provider, monkeypatch):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY"):
        monkeypatch.setenv(f"{provider.upper()}_{name}", KEY)
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", ELSEWHERE)
    monkeypatch.setattr(endpoint, "_is_loopback", lambda url: False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert review(reviewer={"base_url": server.url}).state == "reported"
    assert KEY not in str(server.requests[0].headers)


@pytest.mark.parametrize(
    ("table", "own", "key"),
    [
        ({}, {}, "usual"),
        ({}, {"base_url": "http://localhost:11434/v1"}, "usual"),
        ({}, {"base_url": ELSEWHERE}, ""),
        ({"base_url": ELSEWHERE}, {}, ""),
        ({}, {"base_url": "http://127.0.0.1@models.example.invalid/v1"}, ""),
        ({"base_url": ELSEWHERE, "api_key_env": "OTHER_KEY"}, {}, "other"),
        ({"api_key_env": "OTHER_KEY"}, {"base_url": ELSEWHERE}, ""),
        ({}, {"base_url": ELSEWHERE, "api_key_env": "OPENAI_API_KEY"}, "usual"),
    ],
)
def test_a_key_goes_only_to_the_address_it_was_named_for(monkeypatch, table, own, key):
    monkeypatch.setenv("OPENAI_API_KEY", "usual")
    monkeypatch.setenv("OTHER_KEY", "other")
    config = Config(models={"openai:m": ModelSettings(**table)})
    assert find_endpoint(Reviewer(name="bot", model="openai:m", **own), config).key == key


def test_a_provider_needs_its_key(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    with pytest.raises(NoReport, match="ANTHROPIC_API_KEY is not set"):
        find_endpoint(Reviewer(name="bot", model="anthropic:m"), Config())


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"api_key_env": "UNSET_KEY"}, "UNSET_KEY is not set"),
        ({"api_key_env": KEY}, "not a variable's name"),
        ({"api_key_env": "BROKEN_KEY"}, "characters that no key has"),
        ({"base_url": "localhost:11434"}, "not an http or https URL"),
    ],
)
def test_bad_settings_fail_before_any_request(server, review, monkeypatch, settings, cause):
    monkeypatch.setenv("BROKEN_KEY", f"“{KEY}”")
    reply = review(settings=settings)
    assert (reply.state, server.requests) == ("failed", [])
    assert cause in reply.cause and KEY not in reply.cause


def test_a_gateway_gets_the_headers_that_the_environment_gives_it(server, review, provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", f"X-Team: shop\nauthorization: Basic {KEY}")
    review()
    assert {"x-team": "shop", "authorization": f"Basic {KEY}"}.items() <= server.requests[0].headers.items()
