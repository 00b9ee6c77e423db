"""JSON that is nearly a report must not pass for a milder or a fuller review than it is."""

import pytest

from reviews.errors import FailedReport, MalformedReport
from tests.formats.reports.test_reports import CLEAN, read

LEAK = {"Description": "GitHub token", "StartLine": 3, "File": "a.py", "RuleID": "github-pat", "Secret": "x"}


@pytest.mark.parametrize(
    "output",
    [
        [LEAK],
        {"Issues": [], "Report": {"Linters": [{"Name": "govet"}]}},
        {"Issues": [{"FromLinter": "govet", "Text": "Bug", "Pos": {"Filename": "a.go", "Line": 3}}]},
        {"Golang errors": {}, "Issues": [], "Stats": {"files": 0}},
        {"errors": [], "metrics": {}, "results": [{"issue_text": "eval"}]},
        {"auditReportVersion": 2, "vulnerabilities": {"oldlib": {"severity": "critical"}}},
    ],
)
def test_a_tools_own_json_is_refused(output):
    with pytest.raises(MalformedReport, match="Ask the tool for SARIF"):
        read(output)


@pytest.mark.parametrize(
    "output",
    [
        {"comments": []},
        {"issues": [], "errors": []},
        [{"file": "Dockerfile", "line": 1, "column": 1, "level": "warning", "code": "DL3006", "message": "Tag it"}],
    ],
)
def test_a_linters_json_that_reads_as_a_report_has_read_no_known_language(output):
    report = read(output)
    assert (report.analyser, report.reads) == (True, None)


@pytest.mark.parametrize(
    "output",
    [
        {"Issues": [], "Report": {"Error": "typechecking error"}},
        {"findings": ["Typo"], "errors": ["a.py could not be parsed"]},
        {"findings": ["Typo"], "status": "partial"},
        {"findings": [], "exit_code": 2},
        {"findings": [], "skipped": True},
        {"findings": [], "summary": "The diff is empty, so there is nothing to flag."},
        {"findings": [], "vote": "merge", "summary": "I can’t see the code."},
        {"findings": [], "note": "No diff was provided."},
        {"findings": [], "summary": "I do not have access to the repository or the diff."},
        {"findings": [{"title": "Unable to review the changes", "severity": "nit"}]},
        f"Please paste the diff so that I can review it.\n{CLEAN}",
        "VERDICT: merge\nSUMMARY: The diff appears to be empty.\nCONCERNS: none",
        "I cannot access the pull request.",
    ],
)
def test_a_review_that_did_not_happen(output):
    with pytest.raises(FailedReport):
        read(output)


@pytest.mark.parametrize(
    "summary",
    [
        "I cannot see any problem in the code.",
        "I could not see the code that calls it, but the change is sound.",
        "It now handles the case where the file is empty.",
        "No changes are needed.",
        "The patch is missing a docstring at most.",
        "An empty diff is now refused.",
    ],
)
def test_a_clean_review_may_speak_of_what_is_absent(summary):
    assert read({"findings": [], "summary": summary, "errors": 0, "status": "ok"}).summary == summary


@pytest.mark.parametrize(
    ("output", "severity"),
    [
        ({"findings": [{"title": "t"}]}, "minor"),
        ({"issues": [{"message": "m"}]}, None),
        ({"issues": [{"message": "m"}], "verdict": "approve"}, "minor"),
        ({"issues": [{"message": "m", "severity": "catastrophic"}], "verdict": "approve"}, None),
        ({"issues": [{"message": "m", "severity": 2}]}, None),
        ({"findings": [{"title": "t", "priority": 1}]}, None),
        ({"findings": [{"title": "t", "impact": "Users lose their data"}]}, "minor"),
        ({"findings": [{"title": "t", "risk": "HIGH"}]}, "major"),
        ({"findings": [{"title": "t", "blocking": True}]}, "blocker"),
        ({"findings": [{"title": "t", "severity": "low", "cvss": 9.8}]}, "blocker"),
        ({"findings": [], "critical_issues": ["Bug"], "resolved_issues": ["Old"]}, "blocker"),
        ({"findings": [], "security_issues": ["Bug"]}, None),
        ("VERDICT: revise\nCONCERNS:\n- SQL injection", None),
        ("VERDICT: merge\nCONCERNS:\n- A long name", "minor"),
    ],
)
def test_how_severe_a_report_meant_it(output, severity):
    [found] = read(output).findings
    assert (None if found.severity_unknown else found.severity) == severity


def test_every_spelling_of_security():
    security = "authorization AuthN crypto Deserialization path-traversal CWE-89 cwe89 SQLi ReDoS accessControl RCE"
    others = "author dependency-injection docs session resource-leak serialization"
    for words, expected in ((security, True), (others, False)):
        for found in read({"findings": [{"title": word, "category": word} for word in words.split()]}).findings:
            assert (found.category == "security") is expected, found.title
    for said in ({"cwe": 89}, {"category": "bug", "tags": ["owasp"]}):
        assert read({"findings": [{"title": "t"} | said]}).findings[0].category == "security"


@pytest.mark.parametrize(
    ("finding", "dissent"),
    [
        ({"title": "The caller sets the timeout", "dissent": True}, True),
        ({"title": "This is intentional: the caller sets the timeout"}, True),
        ({"title": "The missing timeout is by design", "severity": "nit"}, True),
        ({"title": "This is intentional, but it leaks the token"}, False),
        ({"title": "Unclear whether this is intentional"}, False),
        ({"title": "The fallback is gone. Verify this is intentional."}, False),
        ({"title": "Confirm that the lower limit is deliberate"}, False),
        ({"title": "This is not intentional"}, False),
        ({"title": "The backdoor is intentional", "severity": "major"}, False),
        ({"title": "It leaks", "severity": "blocker", "dissent": True}, False),
    ],
)
def test_a_dissent_from_a_concern(finding, dissent):
    report = read({"findings": [finding]})
    assert (len(report.dissents), len(report.findings)) == (dissent, not dissent)
