"""Whatever comes in, the reader gives a report that can be stored, or a refusal."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from reviews.errors import FailedReport, MalformedReport, TooLarge
from reviews.formats.reports import read_report
from reviews.rules.limits import Limits
from reviews.rules.vocabulary import Role

PLACE = {"physicalLocation": {"artifactLocation": {"uri": "a.py", "index": 0}, "region": {"startLine": 1}}}
RESULT = {"ruleId": "R", "ruleIndex": 0, "message": {"text": "{0}", "arguments": ["x"]}, "locations": [PLACE]}
SAMPLES = [
    {
        "reviewer": "r",
        "findings": [{"title": "t", "path": "a.py", "line": 1, "confidence": 8, "category": "c", "criterion": 1}],
        "criteria": [{"number": 1, "status": "met", "evidence": {"path": "a.py", "line": 1}}],
        "scores": [{"finding": "f", "confidence": 8}],
        "test_quality": {"unit": "good"},
        "usage": {"model": "m", "input_tokens": 1, "cost": 1},
    },
    {"runs": [{"tool": {"driver": {"name": "n", "rules": [{"id": "R"}]}}, "results": [RESULT], "artifacts": [{}]}]},
    {"diagnostics": [{"message": "m", "location": {"path": "a", "range": {"start": {"line": 1}}}}]},
    {"type": "result", "result": '{"findings": []}', "usage": {"input_tokens": 1}, "modelUsage": {"m": {}}},
]
ODD_TEXT = st.sampled_from(["", " ", "\0", "\ud800", "%00", "a:0", "1/0", "1e999", "٣", "9" * 400, "a\nb"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ODD_TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(ODD_TEXT, inner, max_size=2),
    max_leaves=3,
)


def slots(data):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from slots(data[key])


def stored(raw, role=Role.REVIEWER):
    try:
        return read_report(raw, Limits(), role).model_dump_json().replace("\\\\", "").replace("\\u0000", "\0").encode()
    except (MalformedReport, FailedReport, TooLarge) as refusal:
        return refusal.message.encode()


@settings(max_examples=600)
@given(st.sampled_from(SAMPLES), VALUES, st.data())
def test_any_value_in_any_field(sample, value, data):
    sample = json.loads(json.dumps(sample))
    places = list(slots(sample))
    owner, key = places[data.draw(st.integers(0, len(places) - 1))]
    owner[key] = value
    assert b"\0" not in stored(json.dumps(sample))


PIECES = ["```", "```json\n", "```yaml\n", "\n", "findings:", '"findings": ', "VERDICT: merge\n", "CONCERNS:", "- "]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, *'{}[]",:&*? ']) | ODD_TEXT), st.sampled_from(Role))
def test_any_text(pieces, role):
    assert b"\0" not in stored("".join(pieces), role)
