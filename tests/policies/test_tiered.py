from dataclasses import replace

import pytest

from reviews.rules.record.packet import Comment
from tests.desk import CLEAN, answers, audited, report, routes, rules, seen

GATE = {"name": "gate", "role": "gate"}
NO_CRITERIA = {"criteria": []}
PERSPECTIVES = ["correctness", "consistency", "scope", "red_team", "documentation"]
FIXES = {"name": "fixer", "role": "fixer", "command": ["sh", "-c", "sed -i.bak 's/fetch(10)/fetch(10, 5)/' app.py"]}


def staff(desk, *lenses, extra=(), **settings):
    desk.use("tiered", *({"name": lens, "lens": lens} for lens in lenses or ["correctness"]), GATE, *extra, **settings)
    desk.say("gate", NO_CRITERIA)


def met(**evidence):
    return {"criteria": [{"number": 1, "status": "met", "evidence": evidence}]}


def ran(record, stage="review"):
    return [a.reviewer for a in record.assignments if a.stage == stage]


@pytest.mark.parametrize(
    ("reply", "widens"),
    [
        (report(confidence=6), False),
        (report(confidence=5), True),
        (report(seen(severity="nit")), False),
        (report(seen()), True),
    ],
)
def test_correctness_goes_alone_until_it_has_a_concern_or_is_unsure(desk, reply, widens):
    staff(desk, *PERSPECTIVES)
    desk.say("correctness", reply)
    record = desk.review()
    assert (record.tier, ran(record)) == ("tiny", PERSPECTIVES if widens else ["correctness"])
    assert ("scope" in [skip.name for skip in record.skipped]) is not widens


def test_too_many_files_escalate_before_anyone_runs_until_a_lead_waives_that(desk):
    staff(desk)
    desk.repo.commit({f"m{n}.py": "x = 1\n" for n in range(14)})
    record = desk.review()
    assert (rules(record), record.integrity, record.assignments) == (["unreviewable"], "not_run", [])
    record = desk.review(actor=desk.lead, waive_size="generated")
    assert (record.outcome, record.round) == ("approved", 1) and "generated" in record.opening.profile.size_waiver


@pytest.mark.parametrize(
    ("adherence", "simplified"), [(CLEAN, ["simplify"]), (report(seen(line=20, severity="blocker")), [])]
)
def test_simplify_runs_later_unless_adherence_blocks(desk, adherence, simplified):
    staff(desk, "adherence", "correctness", "simplify")
    desk.say("adherence", adherence)
    record = desk.review(replace(desk.change(), labels=["review:standard"]))
    assert (ran(record, "simplify"), record.outcome) == (simplified, "approved" if simplified else "changes_requested")


@pytest.mark.parametrize(
    ("more", "route", "outcome"),
    [
        ({"tag": "verifiable", "assertion": "assert fetch(10, timeout=0) is None"}, "feature", "changes_requested"),
        ({"tag": "verifiable"}, "inline_fix", "approved"),
        ({"tag": "consider"}, "inline_fix", "approved"),
        ({"tag": "nofollow"}, "drop", "approved"),
        ({"severity": "nit", "tag": "verifiable"}, "drop", "approved"),
        ({"tag": "consider", "must_fix": True}, "feature", "changes_requested"),
        ({}, "inline_fix", "escalated"),
    ],
)
def test_tagged_minors(desk, more, route, outcome):
    staff(desk)
    desk.say("correctness", report(seen(severity="minor") | more))
    record = desk.review()
    assert (routes(record), record.outcome) == ({"i1-F1": route}, outcome)


def test_an_analysers_minors_are_consider(desk):
    staff(desk, extra=[{"name": "lint", "analyser": True}])
    desk.say("lint", report(seen(severity="minor")))
    assert (desk.review().findings[0].tag, desk.runs("lint")) == ("consider", 1)


@pytest.mark.parametrize(
    ("evidence", "holds"),
    [
        ({"commit": "FIRST", "path": "app.py", "line": 10}, True),
        ({"commit": "FIRST", "path": "app.py", "line": 20}, False),
        ({"commit": "SECOND", "path": "app.py", "line": 10}, False),
        ({"commit": "BASE", "path": "app.py", "line": 20}, False),
        ({"commit": "FIRST", "path": "nowhere.py", "line": 10}, False),
        ({"commit": "FIRST"}, False),
        ({"test": "tests/test_app.py::test_fetch"}, True),
        ({"test": "test_fetch"}, True),
        ({"test": "tests/test_app.py::test_missing"}, False),
        ({"test": "assert"}, False),
        ({"test": "test_fetch", "commit": "f" * 40, "path": "app.py", "line": 10}, False),
        ({"rationale": "the client retries by itself"}, True),
        ({"rationale": "nobody ever said this"}, False),
        ({"rationale": "All tests pass"}, False),
        ({}, False),
    ],
)
def test_a_criterion_is_met_only_on_evidence_that_git_bears_out(desk, evidence, holds):
    staff(desk)
    commits = {"BASE": desk.repo.run("rev-parse", "main"), "FIRST": desk.repo.head}
    message = "Test it\n\nThe client retries by itself. All tests pass."
    commits["SECOND"] = desk.repo.commit({"tests/test_app.py": "def test_fetch():\n    assert fetch(1)\n"}, message)
    desk.say("gate", met(**{key: commits.get(value, value) for key, value in evidence.items()}))
    record = desk.review(criteria=["It fetches"])
    assert (record.outcome, record.criteria[0].status) == (
        ("approved", "met") if holds else ("changes_requested", "missing")
    )


def test_a_criterion_that_the_gate_passes_over_is_missing(desk):
    staff(desk)
    assert desk.review(criteria=["It fetches"]).revision_request == ["i1-F1"]


@pytest.mark.parametrize(
    ("reply", "rule"),
    [(None, "required_gate_failed"), (NO_CRITERIA | {"audit": answers(i9_F9=True)}, "required_gate_malformed")],
)
def test_a_gate_that_fails_never_approves(desk, reply, rule):
    staff(desk)
    desk.say("gate", reply)
    assert rules(desk.review()) == [rule]


def test_a_gate_that_contradicts_the_panel_on_a_blocker_escalates(desk):
    staff(desk)
    desk.say("correctness", report(seen(severity="blocker")))
    desk.say("gate", NO_CRITERIA | {"audit": answers(i1_F1=True)})
    assert rules(desk.review())[0] == "gate_contradicts"


def test_a_must_fix_simplification_can_be_argued(desk):
    staff(desk)
    desk.say("correctness", report(seen(severity="minor", tag="consider", must_fix=True)))
    argued = {"finding": "i1-F1", "accepted": True, "note": "The author shows that the loop is the faster form."}
    desk.say("gate", NO_CRITERIA | {"audit": [argued]})
    assert desk.review().outcome == "approved"


@pytest.mark.parametrize(
    ("settled", "note", "outcome"),
    [
        ({}, "", "changes_requested"),
        ({"resolved": True}, "", "approved"),
        ({"follow_up": 9}, "", "approved"),
        ({}, "done in LATER", "approved"),
        ({}, "done in EARLIER", "changes_requested"),
    ],
)
def test_a_human_comment_has_to_be_settled(desk, settled, note, outcome):
    staff(desk)
    earlier, later = desk.repo.head, desk.push(line10="v10 = 0")
    answer = {
        "finding": "comment-1",
        "accepted": True,
        "note": note.replace("LATER", later).replace("EARLIER", earlier),
    }
    desk.say("gate", NO_CRITERIA | {"audit": [answer] if note else []})
    comment = Comment(id="comment-1", author="teammate", body="Why?", commit=earlier, **settled)
    assert desk.review(replace(desk.change(), comments=[comment])).outcome == outcome


@pytest.mark.parametrize(
    ("mode", "more", "outcome"),
    [("report", {}, "approved"), ("escalate", {}, "escalated"), ("report", {"escalate": True}, "escalated")],
)
def test_scope_overflow_is_reported_or_escalated(desk, mode, more, outcome):
    staff(desk, gate={"scope_overflow": mode})
    desk.say("gate", NO_CRITERIA | {"scope_overflow": ["app.py"]} | more)
    record = desk.review()
    assert record.outcome == outcome and "scope_overflow" in [one.rule for one in record.reasons + record.warnings]


def test_the_projects_check_is_evidence(desk):
    staff(desk, check=["sh", "-c", "echo 1 failed; exit 1"])
    assert rules(desk.review()) == ["check"] and "1 failed" in desk.packet("gate")["check"]["output"]


@pytest.mark.parametrize(
    ("family", "integrity", "outcome"), [("claude", "degraded", "escalated"), ("gpt", "complete", "approved")]
)
def test_high_risk_needs_another_model_family(desk, family, integrity, outcome):
    staff(desk, "scope", extra=[{"name": "a", "family": family}])
    desk.repo.commit({"Makefile": "all:\n"}, "Build\n\nCo-authored-by: Claude <noreply@example.invalid>")
    record = desk.review()
    assert (record.risk, record.integrity, record.outcome) == ("high", integrity, outcome)


def test_a_later_round_runs_the_objectors_and_one_regression_check(desk):
    staff(desk, *PERSPECTIVES, "regression")
    desk.say("correctness", report(seen()), report(audit=answers(i1_F1=True)), CLEAN)
    assert ran(desk.review()) == PERSPECTIVES
    desk.push(line10="v10 = 0")
    second = desk.review()
    assert (second.tier, ran(second), second.outcome) == ("full", ["correctness", "regression"], "approved")
    desk.repo.commit({"new.py": "x = 1\n"})
    assert ran(desk.review()) == PERSPECTIVES


class TestFixer:
    @pytest.fixture(autouse=True)
    def _one_major(self, desk):
        self.old = desk.repo.head

    def review(self, desk, fixer=FIXES, second=True, checked_out=False, **settings):
        staff(desk, extra=[fixer], **settings)
        desk.say("correctness", report(seen()))
        desk.say("gate", NO_CRITERIA, NO_CRITERIA | {"audit": answers(i1_F1=second)})
        if not checked_out:
            desk.repo.switch("main")
        return desk.review(desk.change(head="change"))

    def test_its_commits_reach_the_branch_and_only_the_gate_runs_again(self, desk):
        record = self.review(desk, check=["true"])
        assert (record.outcome, audited(record), record.work_items, record.passes) == (
            "approved",
            {"i1-F1": "accepted"},
            [],
            True,
        )
        assert record.head == desk.repo.run("rev-parse", "change") == desk.packet("gate")["head"] != self.old
        assert (desk.runs("correctness"), desk.runs("gate"), len(ran(record, "check"))) == (1, 2, 2)
        assert desk.review(desk.change(head="change")).id == record.id

    def test_a_branch_that_is_checked_out_is_left_alone(self, desk):
        record = self.review(desk, checked_out=True)
        assert (desk.repo.head, desk.repo.run("status", "--porcelain")) == (self.old, "")
        assert (record.outcome, record.stale, record.passes) == ("approved", True, False)
        (warning,) = [one for one in record.warnings if one.rule == "fix_not_on_branch"]
        desk.repo.run(*warning.message.split("with: git ")[1].split())
        assert desk.repo.head == record.head and desk.record(record).passes

    def test_a_fix_that_nobody_took_clears_nothing(self, desk):
        self.review(desk, checked_out=True)
        desk.say("correctness", CLEAN)
        desk.say("gate", NO_CRITERIA)
        assert audited(desk.review()) == {"i1-F1": "unanswered"}

    def test_there_is_no_third_attempt(self, desk):
        record = self.review(desk, second=False)
        assert (rules(record)[0], desk.runs("gate")) == ("second_attempt", 2)

    def test_the_gate_cannot_accept_a_fix_that_was_not_made(self, desk):
        assert self.review(desk, FIXES | {"command": ["true"]}).outcome == "escalated"

    @pytest.mark.parametrize(
        ("fixer", "settings", "rule"),
        [
            (FIXES, {"check": ["sh", "-c", "! grep -q ', 5' app.py"]}, "fix_not_taken"),
            (FIXES | {"command": ["sh", "-c", "echo x > paper.tex; git add .; git commit -qm x"]}, {}, "fix_not_taken"),
            (FIXES | {"command": ["sleep", "60"], "timeout": 1}, {}, "required_fixer_missing"),
        ],
    )
    def test_a_bad_fix_escalates_and_leaves_the_branch(self, desk, fixer, settings, rule):
        record = self.review(desk, fixer, **settings)
        assert (record.outcome, rules(record)[0], desk.repo.run("rev-parse", "change")) == ("escalated", rule, self.old)

    def test_a_branch_that_has_moved_keeps_its_commits(self, desk):
        desk.unconfine()
        moves = f"git -C {desk.repo.path} branch -f change main && {FIXES['command'][2]}"
        record = self.review(desk, FIXES | {"command": ["sh", "-c", moves]})
        assert (record.state, desk.repo.run("rev-parse", "change")) == ("cancelled", desk.repo.run("rev-parse", "main"))

    @pytest.mark.parametrize("confirmed", [True, False])
    def test_inline_fixes_count_once_their_reviewer_confirms_them(self, desk, confirmed):
        desk.use("panel", "a", FIXES)
        desk.say("a", report(seen(severity="minor")), report(audit=answers(i1_F1=confirmed)))
        desk.repo.switch("main")
        record = desk.review(desk.change(head="change"))
        assert (record.outcome, record.fixes[0].applied) == ("approved", confirmed)
        assert (desk.repo.run("rev-parse", "change") != self.old) is confirmed
