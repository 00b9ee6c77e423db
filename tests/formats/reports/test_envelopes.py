import json

import pytest

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports import read_report
from reviews.rules.limits import Limits

ANSWER = 'Here:\n```json\n{"findings": [{"title": "Bug"}]}\n```'
USED = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5}
RESULT = {"type": "result", "subtype": "success", "is_error": False, "result": ANSWER, "usage": USED}
STARTED = {"type": "thread.started"}
MESSAGE = {"type": "item.completed", "item": {"type": "agent_message", "text": ANSWER}}


def read(*events):
    return read_report("\n".join(map(json.dumps, events)), Limits())


@pytest.mark.parametrize(
    ("events", "tokens"),
    [
        ([RESULT], 100),
        ([{"type": "system"}, RESULT], 100),
        ([[{"type": "system"}, RESULT]], 100),
        ([RESULT | {"result": "", "structured_output": {"findings": ["Bug"]}}], 100),
        ([STARTED, MESSAGE, {"type": "turn.completed", "usage": {"input_tokens": 7}}], 7),
        ([{"response": ANSWER, "stats": {}}], None),
    ],
)
def test_the_answer_inside_is_the_report(events, tokens):
    report = read(*events)
    assert ([found.title for found in report.findings], report.usage.input_tokens) == (["Bug"], tokens)


def test_model_and_cost():
    usage = read(RESULT | {"total_cost_usd": 0.02, "modelUsage": {"m-1": {}}}).usage
    assert (usage.model, usage.cost) == ("m-1", 0.02)


@pytest.mark.parametrize(
    ("events", "error"),
    [
        ([RESULT | {"is_error": True}], FailedReport),
        ([RESULT | {"subtype": "error_max_turns"}], FailedReport),
        ([RESULT | {"stop_reason": "max_tokens"}], MalformedReport),
        ([{"response": ANSWER, "error": {"message": "Quota"}}], FailedReport),
        ([STARTED, MESSAGE, {"type": "turn.failed", "error": {"message": "Quota"}}], FailedReport),
        ([STARTED, MESSAGE], MalformedReport),
    ],
)
def test_a_whole_answer_in_a_failed_envelope_is_no_report(events, error):
    with pytest.raises(error):
        read(*events)
