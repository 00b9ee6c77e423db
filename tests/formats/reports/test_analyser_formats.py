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


@pytest.mark.parametrize(
    ("score", "severity"),
    [
        ("6.9", "nit"),
        (7, "major"),
        ("8.9", "major"),
        ("9.0", "blocker"),
        (9.8, "blocker"),
        ("Critical", "blocker"),
        ("?", None),
    ],
)
def test_security_severity_whatever_the_level(score, severity):
    properties, note = {"properties": {"security-severity": score}}, {"level": "note"}
    for found in read(run(note | properties), run(note, rules=[{"id": "R1"} | properties])).findings:
        assert (None if found.severity_unknown else found.severity, found.category) == (severity, "security")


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
    [
        (["ruff"], ["a.py"]),
        (["ESLint", "Bandit"], ["a.py", "a.ts"]),
        (["gitleaks"], []),
        (["ruff", "other"], ["a.py"]),
        (["Hadolint"], None),
        (["govulncheck"], []),
    ],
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


def test_rdjson_without_a_severity_does_not_say_how_severe():
    for top, unknown in (({}, True), ({"severity": "WARNING"}, False)):
        [found] = read_report(json.dumps({"diagnostics": [{"message": "Bug"}]} | top), Limits()).findings
        assert found.severity_unknown is unknown


def test_a_result_keeps_every_place_that_it_runs_through():
    [source], [shared], [related] = (at({"uri": "web.py"}, startLine=line)["locations"] for line in (3, 5, 7))
    sink = at({"uri": "db.py"}, startLine=40)
    steps = [{"location": source}, {"index": 0}, {"location": sink["locations"][0]}]
    result = sink | {"codeFlows": [{"threadFlows": [{"locations": steps}]}], "relatedLocations": [related]}
    [found] = read(run(result, threadFlowLocations=[{"location": shared}])).findings
    assert (found.line, [(spot.path, spot.line) for spot in found.flow]) == (40, [("web.py", n) for n in (3, 5, 7)])


@pytest.mark.parametrize(
    ("tool", "message", "package"),
    [
        ("Trivy", "Package: oldlib\nInstalled Version: 1.0\nVulnerability R1\nSeverity: CRITICAL", "oldlib"),
        ("osv-scanner", "Package '@old/lib@1.0' is vulnerable to 'R1'.", "@old/lib"),
        ("grype", "A critical vulnerability in python package: oldlib, version 1.0 was found at: /r.txt", "oldlib"),
        ("govulncheck", "Your code calls vulnerable functions in 1 package (old.io/lib/parse).", "old.io/lib"),
    ],
)
def test_a_vulnerable_package_is_named_with_what_is_wrong(tool, message, package):
    frames = [{"module": "shop@"}, {"module": "old.io/lib@v1.0.0"}]
    rule = {"id": "R1", "shortDescription": {"text": "Remote code execution"}}
    [found] = read(
        run({"message": {"text": message}, "stacks": [{"frames": frames}]}, name=tool, rules=[rule])
    ).findings
    assert (found.package, found.category, found.detail) == (package, "security", message)
    assert found.title.startswith(package) and found.title.endswith(": Remote code execution (R1)")


def test_a_secret_scanners_result_is_a_security_blocker():
    assert read(run({}, name="Gitleaks")).findings[0].is_security_blocker


def test_a_line_of_a_notebooks_cell_is_not_a_line_of_its_file():
    [found] = read(run(at({"uri": "n.ipynb"}, startLine=3), name="ruff")).findings
    assert (found.path, found.line, "line 3" in found.detail) == ("n.ipynb", None, True)


def test_a_suppression_in_the_source_keeps_its_claim():
    results = [
        at({"uri": "a.py"}, startLine=3) | {"suppressions": [{"kind": kind}]} for kind in ("inSource", "external")
    ]
    assert [each.in_source and each.in_source.line for each in read(run(*results)).skipped] == [3, None]


def artifacts(*paths, **fields):
    return [{"location": {"uri": path}} | fields for path in paths]


@pytest.mark.parametrize(
    ("runs", "reads", "analysed"),
    [
        ([run(name="ESLint", artifacts=artifacts("a.js"))], "*.js", ["a.js"]),
        ([{"tool": {"driver": {"name": "ESLint", "informationUri": "https://eslint.org"}}, "results": []}], "*.js", []),
        ([run(name="Bandit", properties={"metrics": {"_totals": {}, "./a.py": {}}})], "*.py", ["./a.py"]),
        ([run(name="ruff", artifacts=artifacts("a.py"))], "*.py", None),
        ([run(name="ruff", artifacts=artifacts("a.py", roles=["analysisTarget"]))], "*.py", ["a.py"]),
        ([run(artifacts=artifacts("a.go") + artifacts("b.go", roles=["resultFile"]))], None, ["a.go"]),
        ([run(name="ESLint", artifacts=artifacts("a.js")), run(name="staticcheck")], "*.go", None),
        ([run(name="Semgrep OSS", rules=[{"id": "go.lang.bug"}, {"id": "python.secrets.key"}])], "*.go", None),
        ([run(name="Semgrep OSS", rules=[{"id": "no-eval"}])], None, None),
    ],
)
def test_which_files_a_tool_looked_at(runs, reads, analysed):
    report = read(*runs)
    assert (report.reads and report.reads[0], report.analysed) == (reads, analysed)


def noting(text, **fields):
    note = {"message": {"text": text}} | fields
    return run(invocations=[{"executionSuccessful": True, "toolExecutionNotifications": [note]}])


@pytest.mark.parametrize(
    ("noted", "unread"),
    [
        (noting("Syntax error at line my app.py:10:\n `os.path(` was unexpected", level="warning"), ["my app.py"]),
        (noting("Timeout when running a.rule on src/big.py:\n"), ["src/big.py"]),
        (noting("Could not parse src/a.rb", level="note"), ["src/a.rb"]),
        (noting("File ignored because no matching configuration was supplied.", **at({"uri": "a.ts"})), ["a.ts"]),
        (noting("Unused eslint-disable directive", **at({"uri": "a.js"})), []),
        (noting("File successfully extracted.", level="none", **at({"uri": "a.py"})), []),
        (noting("The option --old is deprecated."), []),
    ],
)
def test_a_file_that_the_tool_gave_up_on_is_unread(noted, unread):
    assert read(noted).unread == unread


def test_giving_up_without_naming_a_file_is_a_failure():
    with pytest.raises(FailedReport, match="3 files"):
        read(noting("Failed to parse 3 files"))


def test_a_log_names_one_revision_and_holds_its_own_results():
    first, second = (run(versionControlProvenance=[{"revisionId": sha * 40}]) for sha in "ab")
    assert read(first, run()).revision == "a" * 40
    with pytest.raises(MalformedReport, match="different revisions"):
        read(first, second)
    with pytest.raises(MalformedReport, match="externalPropertyFileReferences"):
        read(run(externalPropertyFileReferences={"results": [{"location": {"uri": "more.json"}}]}))
