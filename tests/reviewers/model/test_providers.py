"""What each provider does in its own way."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from reviews.reviewers.job import Once
from tests.model_servers import Error, Says
from tests.model_streams import Events, message_events

FOUND = {"findings": [{"title": "Charged twice"}]}
CALLS = Says(calls=[("read_file", {"path": "pay.py"})])
USE_RESPONSES = Error(
    400,
    "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
)
openai, anthropic = (pytest.mark.parametrize("provider", [name]) for name in ("openai", "anthropic"))


@dataclass
class Streams:
    events: list

    def answer(self, request):
        return 200, {}, Events(self.events)


def events(*content, reason="end_turn"):
    usage = {"input_tokens": 9, "output_tokens": 9}
    return list(message_events({"model": "m", "content": list(content), "stop_reason": reason, "usage": usage}))


@openai
def test_a_reasoning_model_keeps_its_tools_and_its_reasoning(server, review):
    server.script(USE_RESPONSES, CALLS, Says(FOUND, cached=400))
    reply = review(settings={"request": {"reasoning_effort": "high"}})
    assert (len(reply.report.findings), reply.report.tools, reply.usage.input_tokens) == (1, "used", 2000)
    last = server.requests[-1]
    assert [item.get("type") for item in last.body["input"]] == [
        *(None, "reasoning", "function_call", "function_call_output")
    ]
    assert (last.responses, last.body["store"], last.body["reasoning"]) == (True, False, {"effort": "high"})
    assert "charge(card)" in last.body["input"][-1]["output"] and "reasoning_effort" not in last.body


@openai
def test_a_response_that_is_incomplete_is_malformed(server, review):
    server.script(USE_RESPONSES, Says(FOUND, ending="cut_off"))
    reply = review()
    assert (reply.state, "max_output_tokens" in reply.cause) == ("malformed", True)


@anthropic
def test_thinking_has_room_and_goes_back_with_its_signature(server, review):
    thought = {"type": "thinking", "thinking": "Let me look.", "signature": "signed"}
    call = {"type": "tool_use", "id": "1", "name": "read_file", "input": {"path": "pay.py"}}
    server.script(Streams(events(thought, call, reason="tool_use")), Says(FOUND))
    assert review().state == "reported"
    body = server.requests[-1].body
    assert (body["stream"], body["max_tokens"], body["messages"][1]["content"]) == (True, 32_000, [thought, call])


@anthropic
@pytest.mark.parametrize(
    "first",
    [
        events({"type": "text", "text": '{"findings": []}'})[:-1],
        [*events()[:1], {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}],
        events({"type": "text", "text": '{"findings": []}'}, reason="schema_enforcement_failed"),
    ],
    ids=["broken off", "overloaded", "off the schema"],
)
def test_an_answer_that_must_be_discarded_is_asked_for_again(server, review, change, first):
    packet = change({"pay.py": "charge(card)\n"})
    server.script(Streams(first), Says(FOUND))
    assert (len(review(packet).report.findings), len(server.requests)) == (1, 2)
    server.script(Streams(first))
    assert review(packet).state == "failed"


@anthropic
def test_lenses_wait_for_the_first_answer_to_begin_and_then_go_together(server, review, change):
    together, early = threading.Barrier(3, timeout=60), []

    def first(request):
        time.sleep(0.3)
        early.append(len(server.requests))
        return Says(FOUND)

    server.script(first, lambda request: (together.wait(), Says(FOUND))[1])
    packet, once = change({"pay.py": "charge(card)\n"}), Once()
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: review(packet, once=once), range(4)))
    assert ([reply.state for reply in replies], early) == (["reported"] * 4, [1])
