import pytest
from django.test import Client

from reviews.actions.decisions.seats import void_round
from reviews.forges.clients import client
from reviews.forges.incoming.polling import poll
from reviews.forges.outgoing.delivery import deliver
from tests.forges.team import signed, upload


@pytest.mark.parametrize(
    ("jobs", "expected", "without_permission"),
    [
        ([(1, 1, "test", "cancelled"), (1, 2, "test", "success")], "passing", "unknown"),
        ([(1, 1, "test", "failure"), (1, 2, "test", None)], "pending", "pending"),
        ([(1, 1, "test (${{ matrix.os }})", "cancelled"), (1, 2, "test (linux)", "success")], "passing", "unknown"),
        ([(1, 1, "test", "failure"), (2, 2, "test", "success")], "failing", "unknown"),
        ([(1, 1, "lint", "failure"), (2, 2, "test", "success")], "failing", "failing"),
        ([(1, 1, "test", "success"), (1, 2, "test", "cancelled")], "failing", "failing"),
    ],
)
def test_the_newest_run_of_each_workflow_and_name_is_judged(team, hub, jobs, expected, without_permission):
    for job in jobs:
        hub.add_job(team.head, *job)
    hub.check_runs[team.head].reverse()
    assert client(team.link).ci_state(team.head) == expected
    hub.withheld = {"actions:read"}
    assert client(team.link).ci_state(team.head) == without_permission


def enqueue(hub, number, onto, tree=None):
    tree = tree or hub.git("merge-tree", "--write-tree", onto, hub.pulls[number]["head"]["sha"])
    commit = hub.git("commit-tree", tree, "-p", onto, "-m", "Queued")
    hub.git("update-ref", f"refs/heads/gh-readonly-queue/main/pr-{number}-{onto}", commit)
    body, headers = signed("merge_group", {"action": "checks_requested", "repository": {"full_name": hub.slug}})
    assert Client().post("/api/v1/github/webhook/", body, "application/json", headers=headers).status_code == 202
    poll()
    deliver()
    return commit


def test_a_merge_group_passes_while_all_in_it_do(team, desk, hub):
    first, main = team.review(), hub.tips()["main"]
    ahead = enqueue(hub, team.number, main)
    desk.repo.switch("main")
    desk.repo.branch("other")
    desk.repo.commit({"other.py": "a = 1\n"})
    upload(desk.repo, hub)
    team.number = hub.open_pull("other")
    behind = enqueue(hub, team.number, ahead)
    assert [hub.status(one)["state"] for one in (ahead, behind)] == ["success", "pending"]

    team.review()
    team.later()
    poll()
    deliver()
    assert hub.status(behind)["state"] == "success"
    void_round(desk.lead, desk.round(first), "The wrong policy")
    team.later()
    poll()
    deliver()
    assert [hub.status(one)["state"] for one in (ahead, behind)] == ["error", "error"]


def test_a_branch_that_is_only_named_like_a_merge_group_fails(team, desk, hub):
    team.review()
    desk.repo.branch("other")
    desk.push(line50="v50 = evil()")
    tree = f"{upload(desk.repo, hub)}^{{tree}}"
    assert hub.status(enqueue(hub, team.number, hub.tips()["main"], tree))["state"] == "failure"
