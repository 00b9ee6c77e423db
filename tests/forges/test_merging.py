import json
import shutil
from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from reviews.actions.admin.repositories import configure_repository
from reviews.actions.decisions.seats import void_round
from reviews.actions.decisions.submissions import submit_report
from reviews.actions.forge import forge
from reviews.actions.pipeline.fetching import fetched_or_ended
from reviews.actions.pipeline.waking import foreground
from reviews.errors import Conflict, Forbidden
from reviews.forges.fetching import mirror_of
from reviews.forges.incoming.following import follow
from reviews.forges.links import configure_link
from reviews.forges.outgoing.delivery import deliver
from reviews.forges.outgoing.merging import order_merge
from reviews.forges.queries import pending_pushes
from reviews.models import GitHubLink, Merge, Round
from reviews.workers.sweeping import sweep
from reviews.workers.tasks import work_on_round
from tests.desk import answers, report, seen
from tests.forges.team import upload


def merge_calls(hub):
    return [call.body for call in hub.calls if call.path.endswith("/merge")]


def settle(team):
    for _ in range(4):
        team.later()
        deliver()
    return team.delivery("merge")


def test_nothing_merges_without_auto_merge_or_a_leads_word(team, desk, hub):
    desk.say("a", report(seen()), report(audit=answers(i1_F1=True)))
    with pytest.raises(Conflict, match="Only an approval or an override"):
        order_merge(desk.lead, desk.round(team.review()))
    team.push(line10="v10 = 0")
    approved = desk.round(team.review())
    for actor in (desk.teammate, desk.member("lead-bot", "lead", bot=True)):
        with pytest.raises(Forbidden):
            order_merge(actor, approved)
    assert (approved.outcome, merge_calls(hub)) == ("approved", [])


def test_auto_merge_squashes_the_reviewed_head_once_and_deletes_the_branch(team, desk, hub):
    desk.use("gate", "a", auto_merge=True)
    hub.required = ["review-ledger"]
    hub.fail("PUT", "/merge", 502, stored=True)
    team.review()
    assert settle(team).note == f"Merged {team.head[:10]} automatically. change is deleted."
    assert merge_calls(hub) == [{"sha": team.head, "merge_method": "squash"}]
    assert (list(hub.tips()), Merge.objects.get().merged_by) == (["main"], "ledger-bot")


def move_the_base(team, hub):
    team.desk.repo.switch("main")
    team.desk.repo.commit({"other.py": "x = 1\n"})
    upload(team.desk.repo, hub)


@pytest.mark.parametrize(
    ("meanwhile", "told", "asked"),
    [
        (lambda team, hub: team.push(line10="v10 = 0"), "409: Head branch was modified. Review and try", 1),
        (lambda team, hub: hub.fail("PUT", "/merge", 405, "Squash is off"), "GitHub answered 405: Squash is off", 1),
        (lambda team, hub: hub.required.append("deploy"), "the protection of main forbids it", 0),
        (lambda team, hub: hub.set_check_run(team.head, "failure"), "CI is failing", 0),
        (lambda team, hub: team.open(again=True), "has followed it", 0),
        (move_the_base, "the branch is behind main", 0),
    ],
)
def test_a_merge_that_is_refused_is_shown_and_not_retried(team, desk, hub, meanwhile, told, asked):
    desk.use("gate", "a", auto_merge=True)
    desk.run(team.open())
    meanwhile(team, hub)
    merge = settle(team)
    assert (merge.state, len(merge_calls(hub)), "change" in hub.tips()) == ("failed", asked, True)
    assert told in merge.note


def test_a_merge_waits_for_ci(team, desk, hub):
    desk.use("gate", "a", auto_merge=True)
    hub.set_check_run(team.head, None)
    team.review()
    assert (team.delivery("merge").state, merge_calls(hub)) == ("pending", [])
    hub.set_check_run(team.head, "success")
    assert settle(team).state == "sent"


def test_a_merge_waits_while_github_works_out_whether_it_can_merge(team, desk, hub):
    team.pull(mergeable_state="unknown")
    order_merge(desk.lead, desk.round(team.review()))
    assert (settle(team).state, merge_calls(hub)) == ("pending", [])
    hub.edit(team.number, mergeable_state="clean")
    assert settle(team).state == "sent"


def test_a_deleted_forks_branch_is_left_alone(team, desk, hub):
    configure_repository(desk.lead, desk.repository, commands_on_forks=True)
    team.pull(fork="deleted")
    hub.git("branch", "change", team.head)  # the base repository's own branch of that name
    order_merge(desk.lead, desk.round(team.review()))
    assert settle(team).note.endswith("Its branch is a fork's, and was left alone.")
    assert "change" in hub.tips()


def test_a_branch_that_another_pull_request_is_based_on_is_kept(team, desk, hub):
    order_merge(desk.lead, desk.round(team.review()))
    stacked = hub.open_pull("main", base="change")
    assert f"would close #{stacked}" in settle(team).note
    assert "change" in hub.tips()


def work_until_push_waits(round):
    with foreground():
        for _ in range(10):
            work_on_round(round.pk)
            if (push_at := forge().next_push(round)) and push_at > timezone.now():
                return
    pytest.fail("The push was not rescheduled.")


class TestFixer:
    @pytest.fixture(autouse=True)
    def _polishing(self, team, desk):
        fixer = ["sh", "-c", "sed -i.bak 's/fetch(10)/load(10)/' app.py && git commit -qam Rename"]
        desk.use("gate", "a", {"name": "fixer", "role": "fixer", "command": fixer})
        desk.say("a", report(seen("Odd name", 10, "nit")), report(audit=answers(i1_F1=True)))

    def test_its_commits_are_pushed_and_cancel_nothing(self, team, hub):
        record = team.review()
        assert record.head == hub.tips()["change"] != team.head
        assert (record.passes, hub.status(record.head)["state"]) == (True, "success")
        assert "load(10)" in hub.git("show", "change:app.py")
        team.webhook("synchronize")
        assert team.chores().id == record.id

    def test_the_lease_keeps_what_the_author_pushed_meanwhile(self, team, desk, hub):
        round = team.open()
        hub.git("update-ref", "refs/heads/change", "main")  # a plain push would be a fast-forward from here
        (fix,) = desk.run(round).fixes
        assert (fix.applied, hub.tips()["change"]) == (False, hub.tips()["main"])
        assert f"change is no longer at {team.head[:10]}" in fix.note
        assert team.delivery("push").state == "failed"

    def test_an_outage_only_delays_the_push(self, team, desk, hub):
        round = team.open()
        hub.fail("GET", f"pulls/{team.number}", 403, "Slow down", {"Retry-After": "60"})
        hub.fail("POST", "git-receive-pack", 502, times=3)
        for _ in range(4):
            team.later()
            work_until_push_waits(round)
            assert (desk.record(round).state, hub.tips()["change"]) == ("running", team.head)
        assert team.delivery("push").tries == 4
        team.later()
        record = desk.run(round)
        assert (record.passes, record.head, desk.runs("a")) == (True, hub.tips()["change"], 2)
        assert record.head != team.head

    def test_no_worker_is_woken_until_the_push_is_due(self, team, hub):
        round = team.open()
        hub.fail("GET", f"pulls/{team.number}", 429, "Slow down")
        work_until_push_waits(round)
        work_on_round(round.pk)
        assert not OrmQ.objects.exists()
        team.later()
        Round.objects.update(woken_at=None)
        sweep()
        assert OrmQ.objects.count() == 1

    def test_after_a_long_outage_the_verdict_says_where_the_commits_are(self, team, desk, hub):
        round = team.open()
        hub.fail("GET", f"pulls/{team.number}", 429, "Slow down", {"Retry-After": "3000"})
        (fix,) = desk.run(round).fixes
        assert (fix.applied, "rate limit" in fix.note, fix.ref in fix.note) == (False, True, True)
        assert mirror_of(team.link).git.find_commit(fix.ref) == fix.new_head

    def test_a_cancelled_round_leaves_no_push_waiting(self, team, desk, hub):
        round = team.open()
        hub.fail("GET", f"pulls/{team.number}", 429, "Slow down")
        work_until_push_waits(round)
        team.push(line20="v20 = 'the author goes on'")
        hub.edit(team.number, draft=True)
        GitHubLink.objects.update(paused_until=None)
        team.webhook("synchronize")
        assert team.chores().state == "cancelled"
        assert not pending_pushes(round).exists()

    def test_a_void_round_leaves_no_push_waiting(self, team, desk, hub):
        round = team.open()
        hub.fail("GET", f"pulls/{team.number}", 429, "Slow down")
        work_until_push_waits(round)
        void_round(desk.lead, desk.round(round), "It saw the author's notes.")
        assert not pending_pushes(round).exists()

    def test_a_host_without_the_commits_leaves_a_waiting_push_alone(self, team, desk, hub, home, monkeypatch):
        round = team.open()
        hub.fail("GET", f"pulls/{team.number}", 429, "Slow down", {"Retry-After": "1100"})
        work_until_push_waits(round)
        (home / "config.toml").write_text("stranded_minutes = 1\n" + (home / "config.toml").read_text())
        shutil.rmtree(home / "mirrors")
        due = team.delivery("push").due_at
        monkeypatch.setattr(timezone, "now", lambda: due + timedelta(seconds=1))
        assert not fetched_or_ended(desk.round(round))
        assert desk.round(round).state == "running"

    def test_shadow_mode_pushes_nothing(self, team, desk, hub):
        configure_link(desk.lead, desk.repository, mode="shadow")
        (fix,) = team.review().fixes
        assert ("shadow mode" in fix.note, hub.writes) == (True, [])


def test_a_bot_that_pushes_its_own_fix_cancels_nothing(team, desk, hub):
    desk.use("gate", "a", {"name": "fixer", "role": "fixer", "remote": desk.bot.name})
    desk.say("a", report(seen("Odd name", 10, "nit")), report(audit=answers(i1_F1=True)))
    round = team.open()
    work_on_round(round.pk)
    fixed = team.push(line10="v10 = load(10)")
    team.webhook("synchronize")
    with foreground():
        follow()
        submit_report(desk.bot, round.assignments.get(role="fixer"), json.dumps(report(revision=fixed)))
    team.later()
    desk.run(round)
    record = team.chores()
    assert (record.id, record.head, record.passes, team.status["state"]) == (round.pk, fixed, True, "success")
