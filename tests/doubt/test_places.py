"""A serious finding whose place cannot be resolved is never taken for out of scope."""

import json

import pytest

from reviews.errors import Refusal
from reviews.rules.limits import Limits
from reviews.sources.change import diff_change
from tests.desk import numbered, report, routes, rules, seen
from tests.doubt.reports import result, sarif


def test_a_tool_that_ran_in_a_subfolder_means_the_file_that_changed(desk):
    desk.rebase({f"{folder}/src/index.py": numbered(20) for folder in ("web", "admin")})
    desk.repo.commit({"web/src/index.py": numbered(20, line10="v10 = 0")})
    record = desk.review(reports={"lint": sarif(result("src/index.py", 10), result("src/index.py", 3))})
    assert [(one.path, one.line) for one in record.findings] == [("web/src/index.py", 10)]
    assert record.outcome == "changes_requested"


def test_a_path_that_exists_at_the_top_too_is_in_doubt_only_if_the_whole_report_fits_the_subfolder(desk):
    desk.rebase({"index.py": numbered(9), "other.py": numbered(9)})
    desk.repo.commit({"web/index.py": numbered(9)})
    assert desk.review(reports={"lint": sarif(result("index.py", 3), result("other.py", 3))}).outcome == "approved"
    assert "web/index.py" in desk.review(reports={"lint": sarif(result("index.py", 3))}).findings[0].doubt


@pytest.mark.parametrize(
    ("place", "named"), [({"path": "ap.py"}, "It may mean app.py"), ({"line": 400}, "which has 60 lines")]
)
def test_it_escalates_and_says_what_would_settle_it(desk, place, named):
    desk.use("gate", "a")
    desk.say("a", report(seen(severity="blocker") | place))
    record = desk.review()
    assert (record.outcome, rules(record), record.work_items) == ("escalated", ["doubt"], [])
    assert named in record.summary and "a lead decides" in record.summary


def test_a_person_at_triage_settles_a_doubt_either_way(desk):
    desk.say("a", report(seen(path="ap.py")))
    assert desk.review().outcome == "changes_requested"
    desk.ticket += 1
    desk.resolve("i1-F1", "withdrawn", reason="There is no such file")
    assert desk.triage(desk.review(accept=False), i1_F1="drop").outcome == "approved"


@pytest.mark.parametrize(
    "finding",
    [seen(severity="minor", path="ap.py"), seen(path="node_modules/left/app.py"), seen(path="README.md", line=1)],
)
def test_a_doubted_minor_and_a_place_that_is_elsewhere_stay_quiet(desk, finding):
    desk.say("a", report(finding))
    record = desk.review()
    assert (record.outcome, record.findings[0].in_scope, record.findings[0].doubt) == ("approved", False, "")


def test_the_old_name_of_a_renamed_file_leads_to_the_new(desk):
    desk.repo.run("mv", "app.py", "shop.py")
    desk.repo.commit()
    desk.say("a", report(seen(), seen("Money is summed as floats", 20)))
    findings = desk.review(accept=False).findings
    assert [(one.path, one.in_scope, bool(one.doubt)) for one in findings] == [
        ("shop.py", True, False),
        ("shop.py", True, True),
    ]


@pytest.mark.parametrize(("package", "line", "outcome"), [("oldlib", 5, "changes_requested"), ("b", 2, "approved")])
def test_a_dependency_is_placed_by_its_name(desk, package, line, outcome):
    desk.rebase({"requirements.txt": "a\nb\nc\nd\n"})
    desk.repo.commit({"requirements.txt": "a\nb\nc\nd\nOldLib==1.0\n"})
    found = result("requirements.txt", 1, f"Package: {package}\nInstalled Version: 1.0", rule="CVE-2020-1")
    rule = {"id": "CVE-2020-1", "properties": {"security-severity": "9.8"}}
    record = desk.review(reports={"trivy": sarif(found, tool="Trivy", rules=[rule])})
    assert (record.outcome, record.findings[0].line) == (outcome, line)
    assert "CVE-2020-1" in record.findings[0].title


def test_a_taint_that_starts_on_a_changed_line_is_in_scope(desk):
    source = {"location": result("app.py", 30)["locations"][0]}
    taint = result("app.py", 44, codeFlows=[{"threadFlows": [{"locations": [source]}]}])
    assert routes(desk.review(reports={"codeql": sarif(taint)})) == {"i1-F1": "feature"}


def test_a_suppression_that_the_change_adds_hides_nothing(desk):
    hidden = [result("app.py", line, suppressions=[{"kind": "inSource"}]) for line in (10, 20)]
    record = desk.review(reports={"lint": sarif(*hidden)})
    assert [(one.line, one.suppressed) for one in record.findings] == [(10, True)]
    assert record.outcome == "changes_requested"


def test_a_severity_that_a_foreign_report_leaves_open_is_not_a_minor(desk):
    desk.use("gate", "a")
    desk.say("a", json.dumps({"issues": [{"file": "app.py", "line": 10, "message": "SQL injection", "level": "P?"}]}))
    record = desk.review()
    assert (record.outcome, rules(record)) == ("escalated", ["doubt"])


def test_a_series_of_patches_that_edit_one_file_is_refused(desk):
    desk.push(line20="v20 = 0")
    desk.use("panel", "a")
    with pytest.raises(Refusal, match=r"series of patches.*app\.py"):
        desk.review(diff_change(desk.repo.run("format-patch", "--stdout", "main") + "\n", Limits()))


def test_a_line_that_moves_during_a_rebase_is_read_again(desk):
    body = "def total(items):\n    amount = sum(items)\n    return amount\n"
    desk.rebase({"sums.py": body})
    desk.repo.commit({"sums.py": body.replace("    return", "    print(amount)\n    return")})
    desk.review()
    desk.rebase({"README.md": "# The shop\n"})
    desk.repo.commit({"sums.py": body.replace("    amount =", "    print(amount)\n    amount =")})
    desk.say("a", report(seen("amount is not defined", 2, "blocker", "sums.py")))
    assert desk.review().outcome == "changes_requested"


def test_a_rebase_over_lines_beside_the_change_is_no_change(desk):
    desk.review()
    desk.rebase({"app.py": numbered(60, line8="v8 = -8")})
    desk.review()
    assert desk.packet("a")["bound"]["files"] == []
