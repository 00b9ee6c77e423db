import json

import pytest

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports import read_report
from reviews.rules.globs import matches
from reviews.rules.limits import Limits

ERROR_RULE = {"id": "R1", "defaultConfiguration": {"level": "error"}}


def run(*results, name="lint", rules=(), extensions=(), **fields):
    tool = {"driver": {"name": name, "rules": rules}, "extensions": extensions}
    return {"tool": tool, "results": [{"ruleId": "R1", "message": {"text": "Bug"}} | each for each in results]} | fields


def read(*runs):
    return read_report(json.dumps({"version": "2.1.0", "runs": runs}), Limits())


def at(artifact, **region):
    return {"locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}]}


@pytest.mark.parametrize(
    ("result", "tool", "severity"),
    [
        ({}, {}, "minor"),
        ({"level": "note"}, {"rules": [ERROR_RULE]}, "nit"),
        ({}, {"rules": [ERROR_RULE]}, "major"),
        ({"ruleId": "R1/case"}, {"rules": [ERROR_RULE]}, "major"),
        ({"ruleIndex": -1}, {"extensions": [{"rules": [ERROR_RULE]}]}, "major"),
        (
            {"ruleId": None, "rule": {"index": 0, "toolComponent": {"index": 0}}},
            {"rules": [{"id": "R0"}], "extensions": [{"rules": [ERROR_RULE]}]},
            "major",
        ),
        (
            {},
            {
                "rules": [ERROR_RULE],
                "invocations": [
                    {"ruleConfigurationOverrides": [{"descriptor": {"id": "R1"}, "configuration": {"level": "note"}}]}
                ],
            },
            "nit",
        ),
    ],
)
def test_sarif_levels(result, tool, severity):
    assert read(run(result, **tool)).findings[0].severity == severity


@pytest.mark.parametrize(("score", "blocks"), [("8.9", False), ("9.0", True), (9.8, True)])
def test_security_severity(score, blocks):
    properties = {"properties": {"security-severity": score}}
    for found in read(run(properties), run({}, rules=[{"id": "R1"} | properties])).findings:
        assert (found.is_security_blocker, found.category) == (blocks, "security")


def test_what_claims_nothing_is_skipped_and_keeps_its_position():
    first = run({"kind": "pass"}, {"suppressions": [{"kind": "inSource"}]}, {"suppressions": []})
    rejected = {"suppressions": [{"kind": "inSource", "status": "rejected"}]}
    report = read(first, run(rejected, {"baselineState": "absent"}, {"baselineState": "new"}))
    assert [(each.index, each.absent_on_base) for each in report.findings] == [(2, False), (3, False), (5, True)]
    assert [(each.index, each.reason) for each in report.skipped] == [
        (0, "the check passed"),
        (1, "suppressed in source"),
        (4, "no longer present"),
    ]


@pytest.mark.parametrize(
    ("result", "place"),
    [
        ({"locations": []}, (None, None)),
        (at({"uri": "a%20b.py"}), ("a b.py", None)),
        (at({"uri": "a.py"}, startLine=0), ("a.py", None)),
        (at({"index": 0}, startLine=3), ("listed.py", 3)),
        (at({"uri": "a.py", "uriBaseId": "%SRCROOT%"}, startLine=3), ("a.py", 3)),
        (at({"uri": "a.py", "uriBaseId": "SRC"}), ("file:///C:/shop/src/a.py", None)),
        (at({"uri": "a.py", "uriBaseId": "LOOP"}), ("a.py", None)),
    ],
)
def test_sarif_places(result, place):
    bases = {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///C:/shop/"}}
    bases["LOOP"] = {"uriBaseId": "LOOP"}
    [found] = read(run(result, originalUriBaseIds=bases, artifacts=[{"location": {"uri": "listed.py"}}])).findings
    assert (found.path, found.line) == place


def test_a_message_from_its_rule():
    rule = {"id": "R1", "messageStrings": {"default": {"text": "{0} is {{unset}} [here](1).\nSet it."}}}
    [found] = read(run({"message": {"id": "default", "arguments": ["x"]}}, rules=[rule])).findings
    assert (found.title, found.detail) == ("x is {unset} here.", "Set it.")


NOTE = {"level": "error", "message": {"text": "Out of memory"}} | at({"uri": "big.py"})


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        ([], "no run"),
        ([run(results=None)], "absent or null"),
        ([run(), {"tool": {"driver": {"name": "other"}}}], "other gave no results"),
        ([run({}, invocations=[{"executionSuccessful": False}])], "run failed"),
        ([run(invocations=[{"executionSuccessful": True, "toolExecutionNotifications": [NOTE]}])], "big.py: Out of"),
    ],
)
def test_a_failed_run_is_not_clean(runs, cause):
    with pytest.raises(FailedReport, match=cause):
        read(*runs)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"level": "loud"}, "level: expected one of error, warning, note, found 'loud'."),
        (at({"uri": "a.py"}, startLine="top"), "locations[0].physicalLocation.region.startLine: expected a whole"),
    ],
)
def test_a_bad_result_is_named_in_sarifs_own_words(result, message):
    with pytest.raises(MalformedReport) as raised:
        read(run({}, result))
    assert raised.value.message.startswith(f"runs[0].results[1].{message}")


@pytest.mark.parametrize(
    ("tools", "expected"),
    [(["ruff"], ["a.py"]), (["ESLint", "Bandit"], ["a.py", "a.ts"]), (["gitleaks"], []), (["ruff", "other"], None)],
)
def test_a_known_tool_reads_only_its_language(tools, expected):
    globs = read(*(run(name=tool) for tool in tools)).reads
    assert (globs and [path for path in ("a.py", "a.ts", "a.go") if matches(path, globs)]) == expected


def test_known_security_rules():
    report = read(run({"ruleId": "S307"}, {"ruleId": "SIM101"}, name="ruff"), run({}, name="Bandit"))
    assert [found.category for found in report.findings] == ["security", "", "security"]


def test_rdjson_and_rdjsonl():
    place = {"path": "a.go", "range": {"start": {"line": 3}, "end": {"line": 4}}}
    first = {"message": "Bug\nMore", "location": place, "severity": "ERROR", "code": {"value": "SA1"}}
    diagnostics = [each | {"source": {"name": "staticcheck"}} for each in (first, {"message": "Hm", "severity": 3})]
    for raw in (json.dumps({"diagnostics": diagnostics}), "\n".join(map(json.dumps, diagnostics))):
        report = read_report(raw, Limits())
        assert (report.reviewer, report.analyser, report.reads) == ("staticcheck", True, ["*.go"])
        assert [found.model_dump(exclude_defaults=True) for found in report.findings] == [
            {
                "title": "Bug",
                "detail": "More",
                "path": "a.go",
                "line": 3,
                "end_line": 4,
                "severity": "major",
                "rule": "SA1",
            },
            {"index": 1, "title": "Hm", "severity": "nit"},
        ]
        with pytest.raises(MalformedReport, match="cut off"):
            read_report(raw[:-5], Limits())


def test_rdjsonl_may_start_without_a_place_or_come_as_a_list():
    lines = ['{"message": "Hm"}', '{"message": "Bug", "location": {"path": "a.go", "range": {"start": {"line": 3}}}}']
    for raw in ("\n".join(lines), f"[{','.join(lines)}]"):
        assert [found.line for found in read_report(raw, Limits()).findings] == [None, 3]


def test_rdjson_may_leave_an_empty_list_out():
    assert read_report('{"source": {"name": "lint"}}', Limits()).format == "rdjson"


@pytest.mark.parametrize(
    ("raw", "error"),
    [('{"diagnostics": null}', MalformedReport), ('{"diagnostics": [], "error": "Out of memory"}', FailedReport)],
)
def test_rdjson_of_a_run_that_went_wrong_is_not_clean(raw, error):
    with pytest.raises(error):
        read_report(raw, Limits())
