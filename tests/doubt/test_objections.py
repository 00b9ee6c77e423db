"""An objection, an open finding and the round cap are not lost on the way to a verdict."""

from dataclasses import replace

import pytest

from reviews.actions.decisions.seats import grant_round
from reviews.actions.decisions.submissions import submit_report
from reviews.actions.decisions.verdicts import answer_audit
from reviews.actions.pipeline.artifacts import replace_artifact
from reviews.errors import Forbidden, PersonNeeded
from reviews.formats.markdown import verdict_markdown
from reviews.rules.vocabulary import ActorKind
from tests.desk import answers, audited, report, routes, rules, seen

REJECTS = report(vote="reject", summary="Do not merge: it doubles every charge.")


@pytest.mark.parametrize("preset", ["panel", "gate", "solo"])
def test_a_rejection_without_a_finding_is_not_approved_over(desk, preset):
    desk.use(preset, "a")
    desk.say("a", REJECTS)
    record = desk.review()
    assert record.outcome != "approved" and "Do not merge: it doubles every charge." in record.summary


def test_a_rejection_ends_when_its_reviewer_votes_to_merge_or_a_person_settles_it(desk):
    desk.say("a", REJECTS)
    assert desk.review().outcome == "changes_requested"
    desk.push(line10="v10 = 0")
    desk.say("a", report(vote="merge"))
    assert (audited(record := desk.review()), record.outcome) == ({"i1-F1": "accepted"}, "approved")
    desk.push(line10="v10 = 1")
    desk.say("a", REJECTS)
    assert desk.review().outcome == "changes_requested"
    desk.resolve("i1-F1", "withdrawn", reason="It charges once")
    assert desk.review(again=True).outcome == "approved"


def test_a_score_does_not_settle_a_rejection(desk):
    desk.use("gate", "a")
    desk.say("a", REJECTS | {"findings": [seen(confidence=2)]})
    assert rules(desk.review()) == ["objection"]


@pytest.mark.parametrize(("who", "outcome"), [("teammate", "changes_requested"), ("bot", "approved")])
def test_a_persons_revise_is_an_objection(desk, who, outcome):
    actor = getattr(desk, who)
    desk.use("panel", {"name": "r", "remote": who})
    round = desk.open()
    submit_report(actor, round.assignments.get(), '{"findings": [], "vote": "revise", "summary": "Not like this"}')
    record = desk.run(round)
    assert (desk.triage(record) if record.state == "triage" else record).outcome == outcome


@pytest.mark.parametrize(
    ("finding", "kind", "route"),
    [
        (seen("TLS is not verified", category="security"), ActorKind.PERSON, "feature"),
        (seen("The assertion was removed", category="tests"), ActorKind.PERSON, "feature"),
        (seen("The retry never ends"), ActorKind.SCRIPT, "feature"),
        (seen("The retry never ends"), ActorKind.PERSON, "ticket"),
    ],
)
def test_what_a_remediation_brings_in_is_lowered_only_by_a_person_and_never_if_it_is_unsafe(desk, finding, kind, route):
    desk.say("a", report(seen("ulr is not defined", severity="blocker")))
    desk.review()
    desk.push(line10="v10 = fetch(url, verify=False)")
    desk.say("a", report(finding, audit=answers(i1_F1=True)))
    record = desk.triage(desk.review(accept=False), actor=replace(desk.teammate, kind=kind))
    assert routes(record) == {"i2-F1": route}
    assert (record.findings[0].decided_by_kind, record.findings[0].decided_by_person) == (kind, kind == "person")


@pytest.mark.parametrize(("kind", "outcome"), [(ActorKind.AGENT, "changes_requested"), (ActorKind.SCRIPT, "approved")])
def test_an_agents_withdrawal_is_a_claim_and_a_scripts_is_never_a_persons(desk, kind, outcome):
    desk.say("a", report(seen(severity="blocker")))
    desk.review()
    actor = replace(desk.bot if kind == "agent" else desk.teammate, kind=kind)
    assert not desk.resolve("i1-F1", "withdrawn", reason="It is fine", actor=actor).by_person
    record = desk.review(again=True)
    assert (record.outcome, record.audit[0].resolution.by_kind) == (outcome, kind)
    assert ("(a coding agent)" if kind == "agent" else "(a script)") in verdict_markdown(record)


def test_an_author_who_clears_their_own_blocker_is_marked_and_refused_once_there_is_another_lead(desk):
    author = desk.member("author", "lead")
    desk.say("a", report(seen(severity="blocker"), seen("Money is summed as floats", 30, "blocker")))
    record = desk.triage(desk.review(accept=False), actor=author, i1_F1="drop")
    assert "author (the change's author) changed it" in verdict_markdown(record)
    desk.push(line30="v30 = 0")
    desk.say("a", report())
    second = desk.round(desk.review())
    assert desk.lead
    with pytest.raises(Forbidden, match="Ask lead"):
        desk.resolve("i1-F2", "withdrawn", reason="Trust me", actor=author)
    with pytest.raises(Forbidden, match="Ask lead"):
        answer_audit(author, second, "i1-F2", True, "Trust me")


class TestTheSameWork:
    @pytest.fixture
    def spend(self, desk):
        def rounds(count):
            desk.say("a", report(seen()))
            for n in range(count):
                desk.push(line10=f"v10 = fetch({n}, 1)")
                record = desk.review()
            return record

        return rounds

    @pytest.mark.parametrize("way", ["another ticket", "a copy of the branch", "a new name"])
    def test_the_cap_follows_it(self, desk, spend, way):
        last = spend(2)
        if way != "another ticket":
            desk.repo.run("checkout", "-q", "-b", "fresh")
        if way == "a new name":
            desk.repo.run("branch", "-D", "change")
        ticket = 77 if way == "another ticket" else None
        with pytest.raises(PersonNeeded, match="i1-F1"):
            desk.review(ticket=ticket)
        grant_round(desk.lead, desk.round(last), "One more")
        desk.push(line10="v10 = 0")
        assert desk.review(ticket=ticket).outcome == "changes_requested"
        desk.push(line10="v10 = 1")
        with pytest.raises(PersonNeeded):
            desk.review(ticket=ticket)

    def test_a_renamed_branch_keeps_its_ticket_and_its_audit(self, desk, spend):
        spend(1)
        desk.repo.run("branch", "-m", "fresh")
        desk.say("a", report())
        record = desk.review(ticket=None)
        assert (record.ticket, audited(record)) == (7, {"i1-F1": "unanswered"})

    def test_another_ticket_is_not_approved_while_the_first_has_findings_open(self, desk, spend):
        spend(1)
        desk.say("a", report())
        record = desk.review(ticket=77)
        assert rules(record) == ["owed_elsewhere"] and "--ticket 7" in record.summary
        desk.resolve("i1-F1", "withdrawn", reason="It has one", seat=desk.repository.rounds.earliest("id").seat)
        assert desk.review(ticket=77).outcome == "approved"

    def test_a_copy_on_the_same_ticket_takes_the_findings_over_when_somebody_says_so(self, desk, spend):
        first = desk.round(spend(1))
        desk.repo.run("checkout", "-q", "-b", "fresh")
        desk.say("a", report(audit=answers(i1_F1=True)))
        record = desk.review()
        assert "seat replace review/7 change fresh" in record.summary
        replace_artifact(desk.lead, first.artifact, desk.round(record).artifact, "It goes on there")
        assert desk.review().outcome == "approved"

    def test_a_push_that_tries_no_fix_spends_no_round(self, desk, spend):
        spend(1)
        desk.repo.commit({"README.md": "# The shop\n"})
        assert desk.review().outcome == "changes_requested"
        desk.push(line10="v10 = fetch(10, timeout=5)")
        desk.say("a", report(audit=answers(i1_F1=True)))
        assert desk.review().outcome == "approved"
