"""A seat across rounds: ids, bounded reading, generations and the dossier."""

import json

import pytest

from reviews.actions.decisions.deferrals import decide_deferred
from reviews.actions.decisions.seats import retire_seat, vacate_seat, void_round
from reviews.actions.decisions.submissions import submit_report
from reviews.actions.decisions.verdicts import override_verdict
from reviews.actions.pipeline.artifacts import replace_artifact
from reviews.errors import Forbidden, NotFound
from reviews.queries.lookup import find_finding
from reviews.queries.rounds.blobs import stored_files
from reviews.queries.seats.dossier import dossier
from reviews.queries.seats.work import deferred, work_of
from reviews.rules.limits import Limits
from reviews.rules.record.phrases import seat_line
from reviews.rules.vocabulary import Surface
from reviews.sources.change import document_change
from tests.desk import CLEAN, OTHER, answers, audited, numbered, report, routes, seen


def test_a_finding_keeps_its_id_through_a_rebase_and_a_rewording(desk, first):
    desk.rebase({"app.py": "# header\n" * 5 + numbered(60)})
    desk.say("a", report(seen("No timeout is set on this call, so it can hang", 15)))
    record = desk.review(accept=False)
    assert [(f.id, f.line, f.disposition) for f in record.findings] == [("i1-F1", 15, "feature")]
    assert (audited(record), record.work_items, desk.packet("a")["bound"]["files"]) == ({"i1-F1": "refused"}, [], [])
    assert desk.packet("a")["prior_findings"][0]["line"] == 15


def test_a_finding_follows_a_renamed_file(desk, first):
    desk.repo.run("mv", "app.py", "shop.py")
    desk.repo.commit()
    desk.say("a", report(seen(path="shop.py")))
    assert routes(desk.review()) == {"i1-F1": "feature"}


def test_the_record_opens_after_its_commits_are_gone_and_all_is_read_again(desk, first):
    desk.repo.run("reset", "-q", "--hard", "main")
    desk.push(line30="v30 = 0")
    desk.repo.run("reflog", "expire", "--expire=now", "--all")
    desk.repo.run("gc", "-q", "--prune=now")
    record = desk.review()
    assert "is gone" in record.opening.reading.whole_because and routes(record) == {"i1-F1": "feature"}
    revision = desk.round(first).revision_id
    assert "v30 = fetch(30)" in stored_files([revision], ["app.py"])[revision, "app.py"]


@pytest.mark.parametrize("route", ["drop", "ticket", "defer"])
def test_what_a_person_settled_stays_settled_until_its_lines_change(desk, route):
    desk.say("a", report(seen(severity="blocker")))
    desk.triage(desk.review(accept=False), i1_F1=route)
    desk.push(line30="v30 = 0")
    second = desk.review(accept=False)
    assert (second.outcome, routes(second), audited(second)) == ("approved", {"i1-F1": route}, {"i1-F1": "settled"})
    desk.push(line10="v10 = fetch(11)")
    third = desk.review(accept=False)
    assert (third.state, routes(third)) == ("triage", {"i1-F1": "feature"})


def test_another_issue_on_a_settled_line_is_not_hidden(desk):
    desk.say("a", report(seen()))
    desk.triage(desk.review(accept=False), i1_F1="drop")
    desk.say("a", report(seen("Password is logged in plain text", severity="blocker", back_in_scope="invariant")))
    assert routes(desk.review(again=True)) == {"i2-F1": "feature"}


def test_round_two_of_a_panel_reads_the_remediation(desk, first):
    desk.push(line10="v10 = 0", line20="v20 = 0", line40="v40 = 0", line45="v45 = 0")
    found = [
        seen("Crash", 20, "blocker"),
        seen("Slow loop", 40, "major"),
        seen("Odd name", 45, "minor"),
        seen("Unchanged and wrong", 30, "blocker"),
        seen("Broken by the remedy", 50, "blocker", back_in_scope="remedy_touched"),
    ]
    desk.say("a", report(*found, audit=answers(i1_F1=True)))
    record = desk.review()
    assert {finding.title: finding.proposed for finding in record.findings} == {
        "Crash": "feature",
        "Broken by the remedy": "feature",
        "Slow loop": "ticket",
        "Unchanged and wrong": "defer",
        "Odd name": "drop",
    }
    assert "Lowered by the round" in record.findings[2].proposal_reason
    assert [(item.number, item.parent) for item in record.work_items] == [(2, "ticket 7"), (3, "work item 1")]


def test_new_work_after_an_approval_is_no_remediation(desk):
    desk.review()
    desk.push(line20="v20 = fetch(20)")
    desk.say("a", report(seen(line=20)))
    assert desk.review().outcome == "changes_requested"


def test_a_degraded_round_is_no_bound(desk):
    desk.use("panel", "a", "b")
    desk.say("b", None, report(seen()))
    desk.review()
    desk.push(line30="v30 = 0")
    assert routes(desk.review()) == {"i2-F1": "feature"}


def replace_it(desk):
    old = desk.seat.artifacts.get()
    desk.repo.branch("second-try")
    side_by_side = desk.review()
    assert side_by_side.audit == []
    replace_artifact(desk.teammate, old, desk.round(side_by_side).artifact, "a fresh start")


def delete_the_branch(desk):
    desk.repo.branch("second-try")
    desk.repo.run("branch", "-D", "change")


@pytest.mark.parametrize(
    ("upset", "cause"),
    [
        (lambda desk: retire_seat(desk.lead, desk.seat, "context lost"), "new generation"),
        (lambda desk: vacate_seat(desk.lead, desk.seat, "comments deleted"), "vacant"),
        (lambda desk: desk.use("panel", "a", "newcomer"), "new to newcomer"),
        (replace_it, "replaces change"),
        (delete_the_branch, "replaces change"),
    ],
)
def test_everything_is_read_again_and_the_dossier_stays(desk, first, upset, cause):
    desk.say("a", CLEAN)
    upset(desk)
    desk.push(line10="v10 = 0")
    desk.say("a", report(seen(OTHER, 30), audit=answers(i1_F1=True)))
    record = desk.review()
    assert cause in record.opening.reading.whole_because
    assert (audited(record), list(routes(record).values())) == ({"i1-F1": "accepted"}, ["feature"])


def test_a_retired_seat_takes_no_report(desk):
    desk.use("panel", {"name": "remote", "remote": desk.bot.name})
    assignment = desk.open().assignments.get()
    with pytest.raises(Forbidden):
        retire_seat(desk.teammate, desk.seat, "stuck")
    retire_seat(desk.lead, desk.seat, "stuck")
    with pytest.raises(Forbidden, match="retired"):
        submit_report(desk.bot, assignment, json.dumps(CLEAN))
    assert desk.record(desk.open()).seat == "review/7#2"


def test_a_void_round_leaves_the_dossier_and_the_count_but_its_ids_are_spent(desk, first):
    void_round(desk.lead, desk.round(first), "the brief carried\nthe author's context")
    assert seat_line(desk.record(first)) == "seat: review/7 — VOID (the brief carried the author's context)"
    assert routes(desk.record(first)) == {"i1-F1": "feature"} and dossier(desk.seat).findings == []
    record = desk.review()
    assert (record.round, record.seat, routes(record), record.audit) == (1, "review/7", {"i1-F2": "feature"}, [])


def test_a_void_approval_no_longer_passes(desk):
    record = desk.review()
    void_round(desk.lead, desk.round(record), "wrong brief")
    assert not desk.record(record).passes


def test_a_fix_on_the_default_branch_continues_the_tickets_change(desk):
    desk.repo.switch("main")
    desk.push()
    desk.say("a", report(seen()), report(audit=answers(i1_F1=True)))
    first = desk.review()
    desk.push(line10="v10 = 0")
    second = desk.review()
    assert (second.base, second.round, audited(second)) == (first.base, 2, {"i1-F1": "accepted"})


def test_nothing_from_another_ticket_enters_a_packet(desk, first):
    desk.review(ticket=8)
    assert desk.packet("a")["prior_findings"] == desk.packet("a")["work_items"] == []


@pytest.mark.parametrize(
    ("surface", "ids"), [("specs", ["s1-F1", "s2-F1", "s3-F1"]), ("plan", ["v1-F1", "v1-F2", "v2-F1"])]
)
def test_a_documents_findings_point_at_its_lines(desk, surface, ids):
    desk.use("solo", "a")
    raised = []
    for title, text in (("Vague goal", "a\nb\nc\n"), ("Missing owner", "a\nb\nc\n"), ("Wrong date", "a\nb\nd\n")):
        desk.say("a", report(seen(title, 3, "minor", "doc.md", **{"class": "spec"})))
        raised += desk.review(document_change("doc.md", text, Limits()), surface=Surface(surface), again=True).findings
    assert [(f.id, f.line, f.in_scope) for f in raised] == [(key, 3, True) for key in ids]


def test_the_deferred_list(desk):
    desk.say("a", report(seen(), seen(OTHER, 30), seen("Name is vague", 50)))
    desk.triage(desk.review(accept=False), i1_F1="defer", i1_F2="defer", i1_F3="defer")
    for key, choice in (("i1-F1", "promote"), ("i1-F2", "accept"), ("i1-F3", "carry")):
        decide_deferred(desk.teammate, find_finding(desk.seat, key), choice, "Decided")
    assert [entry.finding.key for entry in deferred([desk.repository])] == ["i1-F3"]
    assert [(work.item.finding.key, work.state) for work in work_of(desk.seat.ticket)] == [("i1-F1", "open")]
    with pytest.raises(Forbidden):
        decide_deferred(desk.bot, find_finding(desk.seat, "i1-F3"), "accept")
    with pytest.raises(NotFound):
        decide_deferred(desk.outsider, find_finding(desk.seat, "i1-F3"), "accept")
    assert desk.review(again=True).revision_request == ["i1-F1"]


def test_the_dossier_has_verdicts_resolutions_and_audits(desk, first):
    head = desk.push(line10="v10 = 0")
    desk.resolve("i1-F1")
    desk.say("a", report(audit=answers(i1_F1=True)))
    desk.review()
    held = dossier(desk.seat)
    assert [(v.outcome, v.head) for v in held.verdicts] == [("changes_requested", first.head), ("approved", head)]
    (finding,) = held.findings
    assert (finding.status, finding.resolutions[0].revision, finding.audits[0].status) == ("accepted", head, "accepted")


def test_tracking_takes_the_same_queries_for_many_findings_as_for_few(desk, django_assert_max_num_queries):
    desk.use("panel", "a", max_rounds=9)

    def reads(ticket, count):
        found = {"lint": report(*(seen(f"Rule {n} fires", 10, rule=f"R{n}") for n in range(count)))}
        desk.review(reports=found, ticket=ticket)
        desk.push(line50=f"v50 = {ticket}")
        with django_assert_max_num_queries(5_000) as queries:
            assert len(desk.review(reports=found, ticket=ticket).audit) == count
        # Progress is polled, and inserts are cut into batches.
        return sum(q["sql"].startswith("SELECT") and "reviews_appearance" in q["sql"] for q in queries)

    counts = []
    # The first ticket is there so that both others have known findings.
    for ticket, count in enumerate((2, 2, 200), 1):
        counts.append(reads(ticket, count))
        override_verdict(desk.lead, desk.repository.rounds.latest("id"), "So that the next ticket starts afresh")
    assert counts[1] == counts[2]
