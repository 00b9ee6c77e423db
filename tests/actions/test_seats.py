"""A seat across rounds: ids, the audit, bounded reading and the cap."""

import json

import pytest

from reviews.actions.artifacts import replace_artifact
from reviews.actions.reports import submit_report
from reviews.actions.resolutions import decide_deferred
from reviews.actions.seats import grant_round, retire_seat, vacate_seat, void_round
from reviews.actions.verdicts import answer_audit
from reviews.errors import Conflict, Forbidden, NotFound, PersonNeeded, Refusal
from reviews.queries.blobs import stored_files
from reviews.queries.dossier import dossier
from reviews.queries.lookup import find_finding
from reviews.queries.work import deferred, work_of
from reviews.rules.limits import Limits
from reviews.rules.phrases import seat_line
from reviews.rules.vocabulary import Surface
from reviews.sources.change import document_change
from tests.desk import CLEAN, answers, audited, numbered, report, routes, rules, seen

OTHER = "The result is never checked"


@pytest.fixture
def first(desk):
    """A round that requested changes for i1-F1, on line 10."""
    desk.say("a", report(seen()))
    return desk.review()


def rebase(desk, files):
    desk.repo.switch("main")
    desk.repo.commit(files)
    desk.repo.switch("change")
    desk.repo.run("rebase", "-q", "main")


def test_a_finding_keeps_its_id_through_a_rebase_and_a_rewording(desk, first):
    rebase(desk, {"app.py": "# header\n" * 5 + numbered(60)})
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


@pytest.mark.parametrize(
    ("a", "b", "status", "outcome"),
    [
        (True, True, "accepted", "approved"),
        (True, False, "refused", "changes_requested"),
        (None, False, "refused", "changes_requested"),
        (True, None, "unanswered", "escalated"),
        (None, None, "unanswered", "escalated"),
    ],
)
def test_those_who_raised_a_finding_answer_for_it(desk, a, b, status, outcome):
    desk.use("panel", "a", "b", "bystander")
    desk.say("a", report(seen()))
    desk.say("b", report(seen()))
    desk.review()
    desk.push(line10="v10 = 0")
    for name, answer in (("a", a), ("b", b), ("bystander", True)):
        desk.say(name, report(audit=[] if answer is None else answers(i1_F1=answer)))
    record = desk.review()
    assert (audited(record), record.outcome) == ({"i1-F1": status}, outcome)


def test_a_refused_inline_fix_does_not_block(desk):
    desk.say("a", report(seen(severity="minor")), report(audit=answers(i1_F1=False)))
    desk.review()
    record = desk.review(again=True)
    assert (audited(record), record.outcome) == ({"i1-F1": "refused"}, "approved")


def test_the_regression_check_answers_for_an_absent_reviewer(desk, first):
    desk.use("panel", "b", {"name": "check", "lens": "regression"})
    desk.say("check", report(audit=answers(i1_F1=True)))
    record = desk.review()
    assert (record.audit[0].answered_by, record.outcome) == (["check"], "approved")


def test_else_a_person_answers(desk, first):
    desk.use("panel", "b")
    desk.say("b", report(audit=answers(i1_F1=True)))
    record = desk.review()
    assert rules(record) == ["audit_unanswered"]
    with pytest.raises(Forbidden):
        answer_audit(desk.bot, desk.round(record), "i1-F1", True, "fine")
    answer_audit(desk.teammate, desk.round(record), "i1-F1", True, "I looked")
    assert desk.record(record).outcome == "approved" and work_of(desk.seat.ticket)[0].state == "done"


def test_a_person_cannot_answer_over_a_refusal(desk, first):
    record = desk.review(again=True)
    with pytest.raises(Conflict, match="not waiting for an answer"):
        answer_audit(desk.lead, desk.round(record), "i1-F1", True, "fine")


def test_an_analyser_answers_by_running_again_on_that_file(desk):
    desk.use("panel", {"name": "a", "analyser": True}, "b", max_rounds=9)
    desk.say("a", report(seen(rule="T1")))
    desk.review()
    base = desk.repo.head
    desk.push(line30="v30 = 0")
    assert audited(desk.review(desk.change(base=base))) == {"i1-F1": "refused"}
    desk.use("panel", {"name": "a", "analyser": True, "reads": ["*.go"]}, "b", max_rounds=9)
    assert audited(desk.review()) == {"i1-F1": "unanswered"}
    desk.use("panel", {"name": "a", "analyser": True}, "b", max_rounds=9)
    assert audited(desk.review()) == {"i1-F1": "accepted"}


@pytest.mark.parametrize("triaged", [True, False])
def test_an_analyser_that_takes_a_models_name_cannot_clear_its_finding_by_silence(desk, triaged):
    desk.say("a", report(seen()))
    desk.review(accept=triaged)
    desk.push(line30="v30 = 0")
    desk.use("panel", {"name": "a", "analyser": True})
    record = desk.review()
    assert audited(record).get("i1-F1") != "accepted"
    assert record.outcome == ("escalated" if triaged else "changes_requested")


def test_a_persons_withdrawal_settles_and_a_bots_is_audited(desk, first):
    desk.resolve("i1-F1", "withdrawn", actor=desk.bot, reason="not needed")
    desk.say("a", CLEAN)
    assert desk.review(again=True).outcome == "escalated"
    desk.resolve("i1-F1", "withdrawn", reason="not needed")
    desk.say("a", report(seen()))
    assert desk.review(again=True, accept=False).outcome == "approved"


@pytest.mark.parametrize(
    ("key", "kind", "details", "code"),
    [
        ("i1-F9", "superseded", {}, "unknown_finding"),
        ("i1-F1", "addressed", {"revision": "f" * 40}, "unknown_revision"),
        ("i1-F1", "withdrawn", {"reason": " "}, "reason_required"),
    ],
)
def test_bad_resolutions_are_refused(desk, first, key, kind, details, code):
    with pytest.raises(Refusal) as caught:
        desk.resolve(key, kind, **details)
    assert caught.value.code == code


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


def test_the_cap_hands_over_until_a_lead_grants_a_round(desk, first):
    rebase(desk, {"b.py": "b = 1\n"})
    assert desk.review().outcome == "changes_requested"
    with pytest.raises(Conflict, match="needs no grant"):
        grant_round(desk.lead, desk.round(first), "early")
    desk.push(line30="v30 = 0")
    last = desk.review()
    assert desk.review().id == last.id
    desk.push(line30="v30 = 1")
    with pytest.raises(PersonNeeded, match=rf"(?s)i1-F1.*review-ledger grant {last.id}"):
        desk.open()
    with pytest.raises(Forbidden):
        grant_round(desk.teammate, desk.round(last), "nearly there")
    grant_round(desk.lead, desk.round(last), "nearly there")
    assert desk.review().round == 4
    with pytest.raises(PersonNeeded):
        desk.open(again=True)


def test_an_approval_starts_the_count_afresh(desk, first):
    desk.say("a", report(audit=answers(i1_F1=True)), report(seen(OTHER, 20, "blocker")))
    desk.review(again=True)
    desk.push(line20="v20 = 0")
    desk.review()
    assert desk.open(again=True).number == 4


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
        decide_deferred(desk.teammate, find_finding(desk.seat, key), choice)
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
    def reads(ticket, count):
        found = {"lint": report(*(seen(f"Rule {n} fires", 10, rule=f"R{n}") for n in range(count)))}
        desk.review(reports=found, ticket=ticket)
        desk.push(line50=f"v50 = {ticket}")
        with django_assert_max_num_queries(5_000) as queries:
            assert len(desk.review(reports=found, ticket=ticket).audit) == count
        # Progress is polled, and inserts are cut into batches.
        return sum(q["sql"].startswith("SELECT") and "reviews_appearance" in q["sql"] for q in queries)

    assert reads(1, 2) == reads(2, 200)
