import pytest

from reviews.errors import Conflict
from reviews.rules.limits import Limits
from reviews.rules.vocabulary import Surface
from reviews.sources.change import document_change
from tests.desk import answers, audited, report, routes, rules, seen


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


def test_the_bullets_of_a_commit_message_are_no_criteria(desk):
    desk.use("solo", "a")
    desk.repo.commit({}, "Acceptance criteria:\n- It is perfect")
    assert desk.review().opening.criteria == [] and "perfect" not in str(desk.packet("a"))


@pytest.mark.parametrize(("accepted", "outcome"), [(True, "approved"), (False, "changes_requested")])
@pytest.mark.parametrize(("severity", "resolution"), [("major", "withdrawn"), ("minor", "addressed")])
def test_the_seat_audits_every_resolution_and_can_refuse_it(desk, severity, resolution, accepted, outcome):
    desk.use("solo", "a")
    desk.say("a", report(classed("tech", severity=severity)))
    desk.review()
    desk.resolve("i1-F1", resolution, reason="It is a local call")
    desk.say("a", report(audit=answers(i1_F1=accepted)))
    assert desk.review(again=True).outcome == outcome
    if accepted:
        assert "refused" not in audited(desk.review(again=True)).values() and not desk.packet("a")["prior_findings"]


def test_the_seat_can_fetch_its_whole_dossier(desk):
    desk.use("solo", "a")
    desk.say("a", report(classed("tech", severity="minor")))
    desk.review()
    desk.review(again=True)
    dossier = desk.packet("a")["dossier"]
    assert [one["outcome"] for one in dossier["verdicts"]] == ["approved"]
    assert [(one["id"], one["disposition"]) for one in dossier["findings"]] == [("i1-F1", "defer")]


def test_a_revised_plans_table_is_read_as_its_resolutions(desk):
    def review(text):
        return desk.review(document_change("plan.md", text, Limits()), surface=Surface.PLAN)

    desk.use("solo", "a")
    desk.say(
        "a", report(classed("arch", "No rollback", 1, path="plan.md"), classed("arch", "No tests", 2, path="plan.md"))
    )
    review("# Plan\nMigrate.\n")
    table = "# Plan\nRoll back.\n\n| Finding | Response |\n|---|---|\n| **v1-F1** | Step 2 |\n| v1-F2 | {} |\n"
    with pytest.raises(Conflict, match="resolved or waived first: v1-F2"):
        review(table.format("Not yet"))
    desk.say("a", report(audit=answers(v1_F1=True, v1_F2=False)))
    record = review(table.format("Won't do: it is a one-off"))
    claims = [(one.resolution.kind, one.resolution.by_bot, one.status) for one in record.audit]
    assert claims == [("addressed", True, "accepted"), ("withdrawn", True, "refused")]
