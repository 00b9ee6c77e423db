import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from reviews.reviewers.briefing.briefs import known_lenses
from reviews.rules.policy.families import family_of
from reviews.rules.record.packet import Bound, Criterion, FindingBrief
from tests.model_servers import Drops, Error, Hangs, Raw, Says

CLEAN = Says({"findings": []})
FOUND = {"findings": [{"title": "Charged twice", "path": "pay.py", "line": 1, "severity": "major"}]}
PRICES = {"input_price": 2, "output_price": 10}


def test_a_report_comes_back_with_what_it_used(server, review):
    server.script(Says(FOUND, model="claude-big-2026", cached=400))
    reply = review(settings=PRICES | {"cache_read_price": 0.5}, votes=True)
    assert (reply.state, reply.raw, reply.read) == ("reported", json.dumps(FOUND), None)
    assert reply.report.findings[0].title == "Charged twice"
    usage = reply.usage
    assert (usage.model, usage.family, usage.input_tokens, usage.output_tokens) == (
        "claude-big-2026",
        "claude",
        1000,
        100,
    )
    assert usage.cost == pytest.approx((600 * 2 + 400 * 0.5 + 100 * 10) / 1e6)
    (request,) = server.requests
    assert "1 + charge(card)" in request.prompt and request.schema and not request.tools


@pytest.mark.parametrize(
    ("tokens", "prices", "counted"), [(None, PRICES, None), ((0, 0), PRICES, None), ((5, 5), {"input_price": 2}, 5)]
)
def test_an_unknown_figure_is_not_zero(server, review, tokens, prices, counted):
    server.script(Says(FOUND, tokens=tokens))
    usage = review(settings=prices).usage
    assert (usage.input_tokens, usage.cost, usage.family) == (counted, None, None)


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("o3-mini", "gpt"),
        ("openai/gpt-oss-20b", "gpt"),
        ("DeepSeek-R1-Distill-Qwen-7B", "deepseek"),
        ("devstral:24b", "mistral"),
        ("/opt/llama.cpp/mine.gguf", None),
    ],
)
def test_a_family_is_told_from_the_name(name, family):
    assert family_of(name) == family


def example(schema):
    match schema:
        case {"anyOf": _}:
            return None
        case {"enum": [first, *_]}:
            return first
        case {"properties": properties}:
            return {name: example(value) for name, value in properties.items()}
        case {"items": items}:
            return [example(items)]
    return {"string": "text", "integer": 7, "boolean": True}[schema["type"]]


@pytest.mark.parametrize("provider", ["openai"])
def test_whatever_fits_the_schema_is_a_report_that_loses_no_key(server, review, change):
    earlier = [FindingBrief(id="i1-F1", title="No timeout")]
    fields = {"criteria": [Criterion(number=1, text="Pays")], "prior_findings": earlier, "bound": Bound(since="a")}
    packet = change({"pay.py": "charge(card)\n"}, **fields)
    server.script(lambda request: Says(example(request.schema)))
    roles = [{"role": role} for role in ("scorer", "adjudicator", "gate")]
    for reviewer in roles + [{"lens": lens} for lens in known_lenses()]:
        reply = review(packet, reviewer | {"tools": False}, git=None)
        assert reply.state == "reported", reply.cause
        sent = json.loads(reply.raw)
        jsonschema.validate(sent, server.requests[-1].schema)
        assert all(getattr(reply.report, key) for key, value in sent.items() if value)


@pytest.mark.parametrize("provider", ["openai"])
def test_the_schema_admits_no_confidence_that_would_spoil_the_report(server, review):
    server.script(lambda request: Says(example(request.schema)))
    sent = json.loads(review(reviewer={"tools": False}).raw)
    for spoilt in (sent | {"confidence": 1024}, sent | {"findings": [sent["findings"][0] | {"confidence": -1}]}):
        with pytest.raises(jsonschema.ValidationError, match="is not one of"):
            jsonschema.validate(spoilt, server.requests[-1].schema)


@pytest.mark.parametrize("first", ["Looks fine to me!", "", '{"findings": [{"severity": "major"}]}'])
def test_a_malformed_reply_is_sent_back_once(server, review, first):
    server.script(Says(first), Says(FOUND))
    reply = review()
    assert (reply.state, len(reply.report.findings), reply.usage.input_tokens) == ("reported", 1, 2000)
    assert "could not be read" in server.requests[1].text


def test_a_second_malformed_reply_is_no_report(server, review):
    server.script(Says("Fine."), Says("Really."), CLEAN)
    reply = review()
    assert (reply.state, reply.report, reply.raw, reply.read) == ("malformed", None, "Fine.\n\nReally.", [])


@pytest.mark.parametrize(
    ("answer", "state", "cause"),
    [
        (Says('{"findings": [{"title": "One"}, {"ti', ending="cut_off"), "malformed", "cut off"),
        (Says('{"findings": []}', ending="cut_off"), "malformed", "max_output_tokens"),
        (Says("I cannot help with that.", ending="refused"), "failed", "refused"),
        (Says('{"findings": [], "error": "no diff"}'), "failed", "no diff"),
    ],
)
def test_a_refusal_or_a_cut_off_reply_is_no_report(server, review, answer, state, cause):
    server.script(answer, CLEAN)
    reply = review()
    assert (reply.state, reply.report, reply.raw, reply.usage.output_tokens) == (state, None, answer.reply, 100)
    assert cause in reply.cause


def test_a_draft_among_thoughts_is_not_the_report(server, review):
    server.script(Says('<think>\n{"findings": []}\n</think>\n' + json.dumps(FOUND)))
    assert len(review().report.findings) == 1


@pytest.mark.parametrize(
    "fault",
    [
        Error(429, headers={"Retry-After": "0"}),
        Error(429, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        Error(429, headers={"Retry-After": "soon"}),
        Error(500),
        Error(529),
        Raw(b"<h1>Bad gateway</h1>", 502),
        Raw({"error": {"code": 503, "message": "Upstream is down"}}),
        Drops(),
    ],
)
def test_a_passing_fault_is_tried_again(server, review, fault):
    server.script(fault, fault, CLEAN)
    assert (review().state, len(server.requests)) == ("reported", 3)


@pytest.mark.parametrize(
    ("fault", "requests", "cause"),
    [
        (Error(429), 6, "rate limited"),
        (Error(429, headers={"Retry-After": "3600"}), 1, "after the deadline"),
        (Error(429, "insufficient_quota: You exceeded your current quota"), 1, "Add credit"),
        (Error(400, "Bad temperature"), 1, "Bad temperature"),
        (Error(500, "Context size has been exceeded."), 4, "larger context"),
        (Error(401), 1, "api_key_env"),
        (Error(404), 1, "a model named m"),
        (Error(307, headers={"Location": "/v1/elsewhere"}), 1, "base_url"),
        (Raw(b"<h1>Sign in</h1>"), 1, "not a model's answer"),
        (Raw({"choices": [], "content": None}), 1, "not a model's answer"),
        (Drops(), 3, "could not be reached"),
    ],
)
def test_a_lasting_fault_fails_with_its_cause(server, review, fault, requests, cause):
    server.script(fault)
    reply = review()
    assert (reply.state, reply.report, len(server.requests), reply.usage.input_tokens) == (
        "failed",
        None,
        requests,
        None,
    )
    assert cause in reply.cause


def test_reviewers_take_turns_at_a_server_with_one_shared_context(server, review, change):
    under_way, together = [], threading.Barrier(4)

    def llama_cpp(request):
        under_way.append(request)
        if len(server.requests) <= 4:
            together.wait(20)
        time.sleep(0.05)
        crowded = len(under_way) > 1 or any(request is first for first in server.requests[:4])
        under_way.pop()
        return Error(500, "Context size has been exceeded.") if crowded else CLEAN

    server.script(llama_cpp)
    packet = change({"pay.py": "charge(card)\n"})
    with ThreadPoolExecutor(4) as panel:
        replies = list(panel.map(review, [packet] * 4))
    assert [(reply.state, reply.read) for reply in replies] == [("reported", None)] * 4


def test_a_server_that_rejects_the_schema_is_asked_without_it(server, review):
    server.script(lambda request: Error(400, "json_schema is not supported") if request.schema else Says(FOUND))
    assert len(review(votes=True).report.findings) == 1
    assert len(server.requests) == 2


@pytest.mark.parametrize("provider", ["openai"])
def test_the_output_limit_is_sent_under_the_name_that_the_server_takes(server, review):
    server.script(Error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."), CLEAN)
    assert review(reviewer={"max_output_tokens": 900}).state == "reported"
    assert server.requests[1].body["max_completion_tokens"] == 900


def test_the_operator_adds_fields_but_cannot_replace_the_brief(server, review):
    review(settings={"request": {"temperature": 0, "messages": [], "output_config": {"effort": "low"}}}, votes=True)
    (request,) = server.requests
    assert (request.body["temperature"], request.body["output_config"]["effort"]) == (0, "low")
    assert request.schema and "charge(card)" in request.prompt


def test_a_silent_server_is_left_at_the_deadline(server, review):
    server.script(Hangs())
    reply = review(seconds=1.5)
    assert (reply.state, "deadline" in reply.cause, server.abandoned.wait(10)) == ("missing", True, True)


@pytest.mark.parametrize("step", [Hangs(), Error(429, headers={"Retry-After": "40"})])
def test_a_stopped_round_waits_no_longer(server, review, step):
    stop = threading.Event()
    server.script(lambda request: threading.Timer(0.1, stop.set).start() or step)
    reply = review(stop=stop)
    assert (reply.state, "stopped" in reply.cause, len(server.requests)) == ("missing", True, 1)


@pytest.mark.parametrize("provider", ["openai"])
def test_the_query_of_an_address_stays_at_its_end(server, review):
    assert review(reviewer={"base_url": f"{server.url}/?api-version=1"}).state == "reported"
    assert server.requests[0].path == "/v1/chat/completions?api-version=1"


@pytest.mark.parametrize("provider", ["anthropic"])
def test_a_refusal_gives_its_reason(server, review):
    server.script(Says(ending="refused", extra={"stop_details": {"type": "refusal", "explanation": "It is malware."}}))
    assert "It is malware." in review().cause


def test_a_model_that_saw_no_change_has_not_reported(server, review):
    server.script(Says({"findings": [], "summary": "The diff is empty."}), CLEAN)
    reply = review()
    assert (reply.state, reply.read, "has not read" in reply.cause) == ("failed", [], True)
