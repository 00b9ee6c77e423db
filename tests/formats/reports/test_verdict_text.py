import pytest

from reviews.errors import MalformedReport
from reviews.formats.reports import read_report
from reviews.rules.limits import Limits

TEXT = """I read the change.

**VERDICT:** Request changes
CONFIDENCE: high
CRITERIA:
- 1: met
- 2: not met - no test covers it
CONCERNS:
1. [blocker] [security] `src/net.py:40-42` - The token is logged
   It reaches the access log.
Reason: it ships today
2. minor: (verifiable) The retry in src/net.py:7 never ends
3. SQL: the query is slow
"""


def test_a_full_text_report():
    report = read_report(TEXT, Limits())
    assert (report.format, report.vote, report.confidence, report.summary) == ("text", "revise", 9, "it ships today")
    assert [(answer.number, answer.status) for answer in report.criteria] == [(1, "met"), (2, "missing")]
    assert [(found.title, found.severity, found.path, found.line) for found in report.findings] == [
        ("The token is logged", "blocker", "src/net.py", 40),
        ("The retry in src/net.py:7 never ends", "minor", "src/net.py", 7),
        ("SQL: the query is slow", "minor", None, None),
    ]
    first, second, _ = report.findings
    assert (first.category, first.detail, second.tag) == ("security", "It reaches the access log.", "verifiable")


@pytest.mark.parametrize(
    ("concerns", "count"),
    [
        ("CONCERNS: none", 0),
        ("CONCERNS:\xa0no\xa0concerns", 0),
        ("Concerns:\n- None.\n", 0),
        ("## Concerns\nN/A\n\nGood work.", 0),
        ("CONCERNS: None of the input is checked", 1),
        ("CONCERNS:\nSlow\nUntested\n", 2),
    ],
)
def test_lists_of_concerns(concerns, count):
    assert len(read_report(f"Verdict: MERGE\n{concerns}", Limits()).findings) == count


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("VERDICT: merge", "no CONCERNS"),
        ("VERDICT: merge\nCONCERNS:\n", "cut off"),
        ("VERDICT: merge\nCONCERNS:\n- Slow\n-", "cut off"),
        ("VERDICT: merge | revise | reject\nCONCERNS: none", "expected one of"),
        ("VERDICT: merge after fixing the leak\nCONCERNS: none", "expected one of"),
        ("VERDICT: merge\nCONCERNS: none\nVERDICT: reject", "contradict"),
    ],
)
def test_malformed(text, cause):
    with pytest.raises(MalformedReport, match=cause):
        read_report(text, Limits())
