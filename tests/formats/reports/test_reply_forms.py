"""The replies that teams' own prompts ask for."""

import re

import pytest

from reviews.errors import MalformedReport
from reviews.rules.vocabulary import Role
from tests.formats.reports.test_reports import read

GRADED = """VERDICT: REVISE
CONFIDENCE: HIGH — I read all of it
SPEC_ADHERENCE:
- Retries 3 times: SATISFIED — the loop in net.py
- Logs: pass or fail is shown: PARTIAL — only failures
- 404 is not retried: NOT_SATISFIED - it is
TEST_QUALITY:
- Unit: STRONG — asserts the count
- E2E: N/A
COVERAGE_PLAUSIBLE: YES — each branch has a test
CONCERNS:
- none
ONE_LINE_RECOMMENDATION: Stop retrying a 404.
"""
RULED = """CONCERN: i1-F2, the retry never ends
FINDING: UNFOUNDED — net.py:7 stops after three
CONCERN: The wrong approach
FINDING: VALID - a queue exists,
see jobs.py:3
ADJUDICATION: BLOCK
"""


def styles(text):
    key = re.compile(r"^([A-Z_]+):", re.M)
    return [
        text,
        key.sub(lambda found: found[0].lower(), text),
        key.sub(lambda found: f"\n**{found[1].replace('_', ' ').title()}:**", text),
        re.sub(
            r"\b(REVISE|PARTIAL|VALID|BLOCK|YES)\b", lambda found: f"**{found[1].lower()}**", key.sub(r"**\1**:", text)
        ),
        key.sub(r"## \1:", text),
        f"Here it is.\n\n```\n{text}```\n".replace("\n", "\r\n"),
    ]


@pytest.mark.parametrize("text", styles(GRADED.replace("Logs: pass or fail is shown", "Logs: each try")))
def test_a_graded_reply_is_read_whole(text):
    report = read(text)
    assert (report.vote, report.confidence, report.coverage_plausible, report.findings) == ("revise", 9, True, [])
    assert [(each.number, each.status, each.note) for each in report.criteria] == [
        (1, "met", "Retries 3 times: the loop in net.py"),
        (2, "partial", "Logs: each try: only failures"),
        (3, "missing", "404 is not retried: it is"),
    ]
    assert report.test_quality == {"unit": "STRONG — asserts the count", "end_to_end": "N/A"}
    assert report.summary == "Stop retrying a 404."


def test_grades_for_tests_may_stand_on_lines_of_their_own():
    report = read(GRADED.replace("TEST_QUALITY:\n- Unit", "TEST_QUALITY_UNIT").replace("- E2E", "INTEGRATION_TESTS"))
    assert (list(report.test_quality), len(report.criteria)) == (["unit", "integration"], 3)


@pytest.mark.parametrize(
    "grade", ["MOSTLY", "SATISFIED | PARTIAL", "SATISFIED if it is fixed", "SATISFIED - no: PARTIAL"]
)
def test_a_criterion_that_cannot_be_read_is_not_passed_over(grade):
    with pytest.raises(MalformedReport, match="criteria"):
        read(GRADED.replace("NOT_SATISFIED - it is", grade))


@pytest.mark.parametrize("more", ["BLOCKERS:\n- It leaks\n", "ISSUES:\n- It leaks\n", "SECURITY:\n- It leaks\n"])
def test_a_list_after_no_concerns_is_not_lost(more):
    assert any("It leaks" in found.title for found in read(GRADED + more).findings)


@pytest.mark.parametrize("text", styles(RULED))
def test_an_adjudicators_text(text):
    assert [(each.finding, each.ruling, each.evidence) for each in read(text, Role.ADJUDICATOR).rulings] == [
        ("i1-F2", "unfounded", "net.py:7 stops after three"),
        ("The wrong approach", "valid", "a queue exists,\nsee jobs.py:3"),
    ]


@pytest.mark.parametrize(
    ("second", "conclusion", "rulings"),
    [
        ("UNFOUNDED", "MERGE", ["unfounded", "unfounded"]),
        ("UNFOUNDED", "BLOCK", ["uncertain", "uncertain"]),
        ("UNFOUNDED", "UNCERTAIN", ["uncertain", "uncertain"]),
        ("VALID", "MERGE", ["unfounded", "valid"]),
    ],
)
def test_a_conclusion_that_contradicts_the_rulings_never_helps(second, conclusion, rulings):
    report = read(RULED.replace("VALID", second).replace("BLOCK", conclusion), Role.ADJUDICATOR)
    assert [each.ruling for each in report.rulings] == rulings


def test_no_start_of_an_adjudication_is_one():
    for text in [RULED[:length] for length in range(len(RULED) - 1)] + [RULED.replace("FINDING: UNF", "UNF")]:
        with pytest.raises(MalformedReport):
            read(text, Role.ADJUDICATOR)


def test_a_scorers_issues():
    issues = [{"id": "I1-f1", "confidence": 85}, {"file": "a.py", "line": 3, "description": "Slow", "score": 20}]
    report = read({"verdict": "COMMENT", "issues": issues, "reason": "One is real."}, Role.SCORER)
    assert [(score.finding, score.confidence) for score in report.scores] == [("i1-F1", 9), ("a.py:3 Slow", 2)]
    assert (report.findings, report.summary) == ([], "One is real.")


@pytest.mark.parametrize(
    ("text", "severities"),
    [
        ("adherence: PASS\nsemantic_findings: []\n", []),
        ("adherence: PASS\nsemantic_findings:\n  - rule_ref: AGENTS.md#names\n    severity: nit\n", ["nit"]),
        ("adherence: FAIL\nmechanical_failures:\n  - test_or_grep: test_rules\nsemantic_findings: []\n", ["blocker"]),
        ("Adherence: fail\nsemantic_findings: []\n", ["blocker"]),
        ("**Adherence:** PASS\n**semantic_findings:** []\n", []),
    ],
)
def test_a_check_of_adherence(text, severities):
    assert [found.severity for found in read(text).findings] == severities


def test_a_gate_that_names_criteria_by_their_words():
    text = """verdict: ESCALATE
per_exit_criterion:
  - criterion: Retries 3 times
    status: ADDRESSED
    evidence: 9fceb02 src/net.py:12
  - criterion: Logs each try
    status: addressed
    evidence: tests/test_net.py::test_logs
rationale: The second is thin.
"""
    report = read(text, Role.GATE)
    assert [
        (each.number, each.status, each.evidence.model_dump(exclude_defaults=True)) for each in report.criteria
    ] == [
        (1, "met", {"commit": "9fceb02", "path": "src/net.py", "line": 12}),
        (2, "met", {"test": "tests/test_net.py::test_logs"}),
    ]
    assert (report.escalate, report.summary) == (True, "The second is thin.")


@pytest.mark.parametrize(("verdict", "vote", "unknown"), [("minor", None, False), ("Major revision", "revise", True)])
def test_a_referees_verdict(verdict, vote, unknown):
    for raw in (f"Verdict: {verdict}\nConcerns:\n- Wordy", {"verdict": verdict, "issues": ["Wordy"]}):
        report = read(raw)
        assert (report.vote, report.findings[0].severity_unknown) == (vote, unknown)
