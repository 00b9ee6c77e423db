"""Against a real llama.cpp server. This proves the wiring, and says nothing of review quality."""

import json
import os

import pytest

from reviews.config import Config
from reviews.reviewers.health import check_reviewer
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import FindingBrief, Packet

URL = os.environ.get("REVIEW_LEDGER_TEST_LLAMA_URL")
pytestmark = pytest.mark.skipif(not URL, reason="opt-in: REVIEW_LEDGER_TEST_LLAMA_URL names a llama.cpp server")
# Left to itself, a tiny model repeats a sentence or lists invented findings until it is cut off.
# So those that need a report offer no tools: beside them, llama.cpp cannot be sent the schema.
BRIEFLY = {"temperature": 0, "repeat_penalty": 1.3, "logit_bias": [[" [],", 6], ['",', 4]]}
SETTINGS = {"base_url": URL, "max_output_tokens": 200, "request": BRIEFLY}


def test_it_is_healthy(provider):
    health = check_reviewer(Reviewer(name="local", model=f"{provider}:m", base_url=URL), Config())
    assert health.ok, health.message


@pytest.mark.parametrize("provider", ["openai"])
def test_the_schema_holds_even_a_tiny_model_to_a_report(review):
    reply = review(reviewer={"tools": False}, settings=SETTINGS, seconds=600)
    assert reply.state == "reported", (reply.cause, reply.raw)
    assert reply.usage.model not in (None, "m") and reply.usage.input_tokens > 1000


@pytest.mark.parametrize("provider", ["openai"])
def test_a_scorer_answers_in_scores(review):
    packet = Packet(findings=[FindingBrief(id="i1-F1", title="The card is charged twice")])
    reply = review(packet, {"role": "scorer"}, SETTINGS, seconds=600)
    assert reply.state == "reported" and reply.report.scores, (reply.cause, reply.raw)


def test_a_real_cut_off_is_malformed(review):
    reply = review(settings=SETTINGS | {"max_output_tokens": 4}, seconds=600)
    assert (reply.state, reply.usage.output_tokens) == ("malformed", 4)
    assert reply.raw and "cut off" in reply.cause


def test_its_overflow_error_is_understood(review, change):
    packet = change({"huge.py": "total += 1\n" * 10_000})
    reply = review(packet, settings=SETTINGS | {"context_tokens": 1_000_000}, seconds=600)
    assert (reply.state, reply.read) == ("failed", [])
    assert "context_tokens" in reply.cause


def test_a_whole_round(cli, repo, home):
    (home / "config.toml").write_text(
        f'[models."openai:m"]\nbase_url = "{URL}"\nmax_output_tokens = 200\n'
        f'[models."openai:m".request]\n' + "".join(f"{key} = {json.dumps(value)}\n" for key, value in BRIEFLY.items())
    )
    # One reviewer, since four take minutes on a small machine.
    (home / "one.toml").write_text(
        'extends = "panel"\n[[reviewers]]\nname = "local"\nmodel = "openai:m"\ntools = false\n'
    )
    repo.commit()
    repo.branch("pay")
    repo.commit({"pay.py": "charge(card)\n"})
    record = cli.json("review", repo.path, "--policy", home / "one.toml", "--accept", status=None)
    assert [assignment["state"] for assignment in record["assignments"]] == ["reported"], record["assignments"]
    assert (record["state"], record["integrity"]) == ("closed", "complete")
    assert record["telemetry"]["tokens"] > 1000
