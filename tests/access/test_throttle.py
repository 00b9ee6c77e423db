import pytest
from django.test import Client

from reviews import throttle
from tests.api_client import Api

PASSWORD = "a long test password"


@pytest.fixture(autouse=True)
def _low_limits(home):
    (home / "config.toml").write_text("[limits]\nrequests_per_minute = 3\nsign_ins_per_minute = 2\n")


def sign_in(name, password, address):
    return Client(REMOTE_ADDR=address).post("/sign-in/", {"username": name, "password": password}).status_code


def test_each_token_has_its_rate_and_waiting_as_told_helps(desk, monkeypatch):
    now = [1_000.0]
    monkeypatch.setattr(throttle, "monotonic", lambda: now[0])
    busy, other = Api.of(desk.bot), Api.of(desk.bot)
    for _ in range(3):
        busy.get("me/")
        now[0] += 10
    refused = busy.send("GET", "me/")
    assert (refused.status_code, refused["Retry-After"]) == (429, "30")
    assert "limits.requests_per_minute" in refused.json()["detail"]
    other.get("me/")
    now[0] += 30
    assert [busy.send("GET", "me/").status_code for _ in range(2)] == [200, 429]


def test_wrong_tokens_are_throttled_by_address_and_hold_up_no_good_one(desk):
    assert [Api(f"rl_{n}").send("GET", "me/").status_code for n in range(4)] == [401, 401, 401, 429]
    Api.of(desk.bot).get("me/")


def test_failed_sign_ins_count_by_name_and_by_address(desk):
    lead, viewer = desk.lead.name, desk.viewer.name
    assert [sign_in(lead, PASSWORD, "127.0.0.1") for _ in range(3)] == [302] * 3
    assert [sign_in(name, "wrong", "127.0.0.1") for name in (lead, " LEAD")] == [200, 200]
    assert sign_in(lead, PASSWORD, "127.0.0.2") == 429
    assert sign_in(viewer, PASSWORD, "127.0.0.1") == 429
    assert sign_in(viewer, PASSWORD, "127.0.0.3") == 302
