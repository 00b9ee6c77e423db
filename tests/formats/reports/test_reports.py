import json
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import yaml

from reviews.errors import FailedReport, MalformedReport, Refusal, TooLarge
from reviews.formats.reports import read_report, read_report_file
from reviews.rules.limits import Limits
from reviews.rules.vocabulary import Role

FINDING = {
    "title": "No timeout",
    "detail": "Use ``` here",
    "evidence": "get(url)",
    "fix": "Pass one",
    "path": "café.py",
    "line": 12,
    "end_line": 14,
    "severity": "major",
    "category": "security",
    "confidence": 8,
    "tag": "verifiable",
    "class": "tech",
    "back_in_scope": "invariant",
    "must_fix": True,
}
REPORT = {
    "reviewer": "lint",
    "revision": "1e10",
    "vote": "revise",
    "findings": [FINDING],
    "audit": [{"finding": "i1-F1", "accepted": False, "note": "Still there"}],
    "criteria": [{"number": 1, "status": "met", "evidence": {"commit": "abc", "path": "a.py", "line": 1}}],
}
JSON, YAML, CLEAN = json.dumps(REPORT, indent=1), yaml.safe_dump(REPORT), '{"findings": []}'


def read(raw, role=Role.REVIEWER, **limits):
    return read_report(raw if isinstance(raw, str) else json.dumps(raw), Limits(**limits), role)


def test_every_native_field_is_read():
    report = read(REPORT)
    assert report.findings[0].model_dump(exclude_defaults=True) == FINDING
    assert report.model_dump(exclude_defaults=True) == REPORT


@pytest.mark.parametrize(
    "raw",
    [
        YAML,
        f"---\n{YAML}...\n",
        f"Here it is:\n```json\n{JSON}\n```\nThat is all.",
        f"Here it is:\n```yaml\n{YAML}```\nThat is all.",
        f'The code reads {{"a": 1}} and {{"b": oops}}.\n```\n{JSON}\n```',
        f"[INFO] starting\n{JSON}\nDone",
        f"My report: {json.dumps(REPORT)}",
        f"{JSON}\n{JSON}",
        f"<think>\nPerhaps:\n{CLEAN}\n</think>\n\n{JSON}",
        f"Perhaps {CLEAN}? No.\n```json\n{CLEAN}\n```\nNo.</think>```json\n{JSON}\n```",
        f"[THINK]VERDICT: merge[/THINK]{YAML}",
        JSON.replace("\n }", ",\n }").replace("\n ]", ",\n ]").replace("\n}", ",\n}"),
        JSON.replace(" ", "\xa0"),
        YAML.replace(" ", "\xa0"),
        f"~~~YAML title=report\n{YAML}~~~",
        "1. My report:\n\n" + textwrap.indent(f"```yaml\n{YAML}```", "   "),
        f"\x1b[1m{JSON}\x1b[0m",
        f"VERDICT: revise\n```json\n{JSON}\n```",
        f"\ufeff{JSON}".replace("\n", "\r\n"),
    ],
)
def test_the_same_report_in_other_wrappings(raw):
    assert read(raw) == read(REPORT)


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        ({"Message": "m", "File": "a.py", "Line": "3"}, {"title": "m", "path": "a.py", "line": 3}),
        ({"title": "t", "message": "m"}, {"title": "t", "detail": "m"}),
        ({"description": "d", "filePath": "a.py:3-5"}, {"title": "d", "path": "a.py", "line": 3, "end_line": 5}),
        ({"title": "t", "lines": [9, 4]}, {"title": "t", "line": 4, "end_line": 9}),
        ({"title": "t", "location": {"file": "a.py", "line": 0}}, {"title": "t", "path": "a.py"}),
        ({"title": "t", "path": None, "line": None, "severity": None, "tag": "other"}, {"title": "t"}),
        ({"title": "t", "category": "Security/Injection"}, {"title": "t", "category": "security"}),
        ({"title": "t", "category": "Non-security"}, {"title": "t", "category": "non-security"}),
        ({"title": "a\0b\ud800"}, {"title": "a\ufffdb\ufffd"}),
        ({"title": "\x1b[31mt\x1b[0m"}, {"title": "t"}),
        ("Just a sentence", {"title": "Just a sentence"}),
    ],
)
def test_other_spellings(finding, expected):
    [found] = read({"Issues": [finding], "Verdict": "approve"}).findings
    assert found.model_dump(exclude_defaults=True) == expected


def test_severities_in_any_letter_case():
    words = ["BLOCKING", "Critical", "should-fix", "High", "medium", "consider", "LOW"]
    found = read({"findings": [{"title": "t", "severity": word} for word in words]}).findings
    assert [each.severity for each in found] == ["blocker", "blocker", "major", "major", "minor", "minor", "nit"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([1, 7, 7.5, 10, "8"], [1, 7, 8, 10, 8]),
        ([0, 10, 74, 75, 85, 100], [1, 1, 7, 8, 9, 10]),
        ([85, 8], [9, 8]),
        ([0.75, 1.0, 0.0], [8, 10, 1]),
        (["High", "medium", "LOW", "8/10", "45%"], [9, 6, 3, 8, 5]),
    ],
)
def test_scores_on_other_scales(given, expected):
    report = read({"scores": [{"finding": "i1-F1", "confidence": each} for each in given]}, Role.SCORER)
    assert [score.confidence for score in report.scores] == expected


@pytest.mark.parametrize(
    ("role", "key"), [("reviewer", "findings"), ("scorer", "scores"), ("adjudicator", "rulings"), ("gate", "criteria")]
)
def test_each_role_needs_its_own_list(role, key):
    assert getattr(read({key: []}, Role(role)), key) == []
    with pytest.raises(MalformedReport, match=key):
        read({other: [] for other in ("findings", "scores", "rulings", "criteria") if other != key}, Role(role))


def test_prose_is_not_a_criterions_evidence():
    [answer] = read({"criteria": [{"number": 1, "status": "Met", "evidence": "Tests pass"}]}, Role.GATE).criteria
    assert (answer.evidence.rationale, answer.note) == ("", "Tests pass")


def test_a_quoted_closing_tag_or_comma_is_only_text():
    report = {"findings": [{"title": "It splits at </think> and at ,]"}]}
    for raw in (f"Here:\n{json.dumps(report)}", json.dumps(report)[:-1] + ",}", yaml.safe_dump(report)):
        assert read(raw) == read(report)


def test_an_empty_list_or_a_quoted_report_hides_no_finding():
    assert len(read({"findings": [], "issues": ["Bug"]}).findings) == 1
    assert read(f"findings:\n- title: no\n  evidence: |\n    {CLEAN}\n").findings[0].evidence == CLEAN


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (" \n", "empty"),
        ("Looks good to me.", "No report was found"),
        ("Issues: none", "Issues: expected a list"),
        (f"I would answer {CLEAN} if I could read the diff.", "No report was found"),
        ("{}", "no 'findings'"),
        ("[]", "empty list"),
        ('{"findings": null}', "findings: expected a list"),
        ("findings:\n", "findings: expected a list"),
        ("findings:\n- title: a\n  path:", "cut off"),
        ("```yaml\nfindings: []\n", "cut off"),
        ("findings: &a [*a]\n", "alias"),
        ('{"findings": [], "truncated": true}', "cut off"),
        ('{"findings": [{"title": "a"}], "findings": []}', "twice"),
        ('{"Findings": [{"title": "a"}], "findings": []}', "twice"),
        ('{"findings": [\n{"title": "a" "b"}]}', "line 2, column"),
        ('{"findings": [,]}', "not valid"),
        ('{"findings": [{"title": “a”}]}', "curly quotes"),
        ('{"findings": [ // none\n]}', "comment"),
        ('<think>\n{"findings": []}', "still thinking"),
        ('<think>\n{"findings": []}\n</think>', "empty"),
        ("```yaml\nfindings: []\nsummary: |\n  ```\n  x\n  ```\nissues: [Bug]\n```", "fence inside"),
        ("VERDICT: no way\n" + '{"findings": ["Typo"]}', "VERDICT: expected"),
        (f"```json\n{JSON}\n```\nOn reflection:\n```json\n{CLEAN}\n```", "2 reports that differ"),
        (f"```json\n{CLEAN}\n```\nWait:\n```json\n{JSON[:30]}", "cut off"),
        (f"```json\n{CLEAN}\n```\nWait:\n```json\n", "cut off"),
        (f"```json\n{CLEAN}\n```\n{{'findings': ['Bug']}}", "second report"),
        (f"VERDICT: merge\nCONCERNS:\n- It prints\n{CLEAN}\n", "lists some"),
        ('VERDICT: reject\n{"findings": [], "vote": "merge"}', "says reject"),
        ({"findings": [{"title": "a"}, {"path": "a.py"}]}, r"findings\[1\] has no 'title'"),
        ({"findings": [{"title": "a", "severity": "maj"}]}, r"findings\[0\].severity: expected one of blocker.*'maj'"),
        ({"findings": [{"title": "a", "line": 2**31}]}, r"findings\[0\].line"),
        ({"findings": [{"title": "a", "confidence": 101}]}, r"findings\[0\].confidence"),
        ('{"findings": [{"title": "a", "confidence": NaN}]}', "confidence"),
        ('{"findings": [], "n": ' + "9" * 5000 + "}", "too long"),
        ({"findings": [], "vote": "maybe"}, "vote: expected one of merge"),
        ({"findings": [], "audit": [{"finding": "i1-F1"}]}, r"audit\[0\] has no 'accepted'"),
        ([{"message": "Unused", "noqa_row": 1}], "Ask the tool for SARIF"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_malformed(raw, cause):
    with pytest.raises(MalformedReport, match=cause):
        read(raw)


@pytest.mark.parametrize("whole", [JSON, f"Here:\n```json\n{JSON}", f"Here:\n```yaml\n{YAML}```"])
def test_no_start_of_a_report_is_a_report(whole):
    for length in range(len(whole)):
        with pytest.raises(MalformedReport):
            read(whole[:length])


@pytest.mark.parametrize(
    "whole", [YAML, "VERDICT: merge\nCONCERNS:\n- no timeout\n", "vote: merge\nfindings:\n  - title: Bug\n"]
)
def test_a_cut_never_makes_a_report_clean(whole):
    for length in range(len(whole)):
        try:
            assert read(whole[:length]).findings
        except MalformedReport:
            continue


@pytest.mark.parametrize(
    "said",
    [
        {"error": "quota"},
        {"error": {"message": "quota"}},
        {"errors": ["quota"]},
        {"status": "error", "summary": "quota"},
    ],
)
def test_a_report_that_says_it_failed(said):
    with pytest.raises(FailedReport, match="quota"):
        read({"findings": [], **said})


def test_a_failing_verdict_is_not_a_failed_tool():
    assert read({"findings": ["Bug"], "status": "failed", "error": None}).findings


def nested(depth):
    return '{"findings": [], "text": "[[[\\"[[", "a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize(
    ("setting", "limit", "within", "beyond"),
    [
        ("report_bytes", 20, '{"findings": ["é"]}', '{"findings": ["éa"]}'),
        ("report_observations", 2, '{"findings": ["a", "b"]}', '{"findings": ["a", "b"], "issues": ["c"]}'),
        ("report_observations", 1, "VERDICT: merge\nCONCERNS:\n- a\n", "VERDICT: merge\nCONCERNS:\n- a\n- b\n"),
        ("report_observations", 1, "issues:\n- a\nnotes:\n- b\n", "issues:\n- a\n- b\n"),
        ("report_depth", 100, nested(100), nested(101)),
        ("report_depth", 100, f"Here:\n{nested(100)}", f"Here:\n{nested(101)}"),
        ("report_depth", 100, nested(100), nested(100_000)),
        ("report_depth", 3, "findings: []\na: [[]]\n", "findings: []\na: [[[]]]\n"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_limits(setting, limit, within, beyond):
    read(within, **{setting: limit})
    with pytest.raises(TooLarge, match=f"limits.{setting}"):
        read(beyond, **{setting: limit})


def test_a_long_list_is_counted_exactly_before_it_is_parsed():
    def report(count):
        return '{"findings": [' + ",".join(['{"title": "a", "location": {}}'] * count) + "]"

    with pytest.raises(MalformedReport, match="cut off"):
        read(report(10_000), report_observations=10_000)
    with pytest.raises(TooLarge):
        read(report(10_001), report_observations=10_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_is_named_after_itself_in_any_encoding(tmp_path, encoding):
    (tmp_path / "bot.json").write_text('{"findings": ["café"]}', encoding)
    raw, report = read_report_file(tmp_path / "bot.json", Limits())
    assert (raw, report.reviewer, report.findings[0].title) == ('{"findings": ["café"]}', "bot", "café")


def test_errors_name_the_file(tmp_path):
    (tmp_path / "bad.json").write_text("{" * 50)
    for path, limits in [("bad.json", Limits()), ("bad.json", Limits(report_bytes=9)), ("gone.json", Limits())]:
        with pytest.raises(Refusal, match=path) as caught:
            read_report_file(tmp_path / path, limits)
        assert path in caught.value.message


def test_importing_it_loads_neither_yaml_nor_django():
    program = "import sys, reviews.formats.reports; print({'yaml', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[3]) == b"set()\n"
