import pytest

from tests.desk import report, routes, rules, seen


def classed(name, *args, **more):
    return seen(*args, **more) | {"class": name}


@pytest.mark.parametrize(
    ("findings", "outcome", "returns_to"),
    [
        ([classed("tech")], "changes_requested", "development"),
        ([classed("tech"), classed("arch", "Wrong layer", 30, "blocker")], "changes_requested", "plan"),
        ([classed("arch"), classed("spec", "Not asked for", 30)], "changes_requested", "specs"),
        ([classed("tech"), classed("spec", "Not asked for", 30, "minor")], "changes_requested", "development"),
        ([classed("spec", severity="minor")], "approved", None),
    ],
)
def test_the_most_upstream_class_says_where_the_work_returns(desk, findings, outcome, returns_to):
    desk.use("solo", "a")
    desk.say("a", report(*findings))
    record = desk.review(accept=False)
    assert (record.outcome, record.returns_to) == (outcome, returns_to)
    assert all(finding.disposition == "defer" for finding in record.findings if finding.severity == "minor")


def test_a_report_without_classes_is_sent_back_and_kept_as_void(desk):
    desk.use("solo", "a")
    desk.say("a", report(seen(severity="minor")), report(classed("arch", severity="minor")))
    record = desk.review()
    assert [(a.stage, a.void) for a in record.assignments] == [("review", True), ("retag", False)]
    assert (record.outcome, record.findings[0].finding_class, routes(record)) == (
        "approved",
        "arch",
        {"i1-F1": "defer"},
    )
    assert "no timeout" in desk.packet("a")["returned_report"]


def test_one_that_still_has_none_escalates(desk):
    desk.use("solo", "a")
    desk.say("a", report(seen(severity="minor")))
    assert (rules(desk.review()), desk.runs("a")) == (["untagged"], 2)


def test_an_analysers_findings_are_tech(desk):
    desk.use("solo", {"name": "a", "analyser": True})
    desk.say("a", report(seen()))
    assert (desk.review().returns_to, desk.runs("a")) == ("development", 1)


def test_the_brief_holds_references_and_no_word_of_the_author(desk):
    desk.use("solo", "a")
    desk.review()
    brief = (desk.replies / "a/brief").read_text()
    assert "review/7" in brief and "fetch(10)" not in brief
    assert "Fetch the values" not in brief + str(desk.packet("a"))


def test_a_finished_report_can_take_the_seat(desk):
    record = desk.review(policy="solo", reports={"person": report(classed("tech"))})
    assert ([a.reviewer for a in record.assignments], record.outcome) == (["person"], "changes_requested")
