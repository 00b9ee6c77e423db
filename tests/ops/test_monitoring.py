import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.ops.shop import Shop
from tests.serving import Server


def test_metrics_are_only_for_the_holder_of_their_token(client, db, monkeypatch):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    monkeypatch.setenv("REVIEW_LEDGER_METRICS_TOKEN", "the-token")
    for sent in ("", "Bearer ", "Bearer the-tokeñ", "the-token"):
        assert client.get("/metrics", headers={"Authorization": sent}).status_code == 401


def test_metrics_count_the_rounds_and_name_no_repository(client, desk, monkeypatch):
    monkeypatch.setenv("REVIEW_LEDGER_METRICS_TOKEN", "the-token")
    desk.review()
    desk.open(ticket=8)
    text = client.get("/metrics", headers={"Authorization": "Bearer the-token"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(one.name.removeprefix("review_ledger_"), *one.labels.values()): one.value for one in samples}
    expected = {
        ("up", "database"): 1,
        ("rounds", "running"): 1,
        ("closed_rounds", "approved"): 1,
        ("closed_rounds", "escalated"): 0,
        ("assignments", "reported"): 1,
        ("waiting_rounds",): 1,
    }
    assert {key: values[key] for key in expected} == expected
    assert "shop" not in text


def test_the_json_log_has_requests_and_rounds_but_no_secret(cli, repo):
    cli.env |= {"REVIEW_LEDGER_LOG_FORMAT": "JSON", "REVIEW_LEDGER_LOG_LEVEL": "info"}
    shop = Shop(cli, repo)
    shop.let_go()
    with Server(cli, "--workers", 1) as server:
        server.get(server.sign_in_link.removeprefix(server.url))
        shop.outcome(server, shop.open(server))
    logged = server.log.splitlines()[2:]
    lines = [json.loads(line) for line in logged]
    assert any(line.get("route") == "/api/v1/rounds/" and line["status"] == 202 for line in lines)
    assert any(line.get("round") == 1 and line["outcome"] == "approved" for line in lines)
    assert not any(secret in str(logged) for secret in (shop.token, server.sign_in_link.split("/")[-2]))


@pytest.mark.parametrize("variable", ["REVIEW_LEDGER_LOG_FORMAT", "REVIEW_LEDGER_REDIS_URL"])
def test_a_bad_variable_is_named(cli, variable):
    cli.env[variable] = "xml"
    assert variable in cli("worker", status=2).stderr
