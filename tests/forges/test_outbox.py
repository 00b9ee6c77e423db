import threading

import pytest
from django.db import connection
from django.utils import timezone

from reviews.errors import Forbidden
from reviews.forges.github.remote import GitHub
from reviews.forges.outgoing import delivery
from reviews.forges.outgoing.delivery import deliver, retry_delivery
from reviews.forges.outgoing.outbox import MOST_TRIES, queue_status
from reviews.models import GitHubDelivery
from tests.desk import report, seen


def test_github_stores_the_review_and_answers_502(team, desk, hub):
    desk.say("a", report(seen()))
    hub.fail("POST", "/reviews", 502, stored=True)
    team.review()
    assert (team.delivery("verdict").state, len(team.reviews)) == ("pending", 1)
    team.later()
    deliver()
    assert (team.delivery("verdict").state, len(team.reviews), len(team.anchors)) == ("sent", 1, 1)


def test_a_crash_after_the_write_doubles_nothing(team, desk, monkeypatch):
    desk.run(team.open())
    write = GitHub.write

    def dying(self, verb, path, **body):
        answer = write(self, verb, path, **body)
        if path.endswith("reviews"):
            raise SystemExit
        return answer

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(GitHub, "write", dying)
        deliver()
    deliver()
    assert (team.delivery("verdict").state, len(team.reviews)) == ("sent", 1)


def test_rate_limits_reschedule_with_growing_waits_and_bounded_tries(team, desk, hub):
    hub.fail("POST", "/reviews", 403, "You have exceeded a secondary rate limit", {"Retry-After": "60"})
    hub.fail("POST", "/reviews", 429, "Too many", times=99)
    team.review()
    waits = []
    while (verdict := team.delivery("verdict")).state == "pending":
        waits.append(round((verdict.due_at - verdict.tried_at).total_seconds() / 60))
        before = len(hub.calls)
        queue_status(team.link, team.number, team.head)
        deliver()
        assert len(hub.calls) == before, "the whole repository waits"
        team.later()
        deliver()
    assert waits[:4] == [1, 2, 4, 8]
    assert (verdict.state, verdict.tries, desk.runs("a")) == ("failed", MOST_TRIES, 1)


def test_a_spent_hourly_limit_is_waited_out_until_its_reset(team, hub):
    reset = int(timezone.now().timestamp()) + 1_800
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}
    hub.fail("POST", "/reviews", 403, "API rate limit exceeded", spent)
    team.review()
    assert team.delivery("verdict").due_at.timestamp() >= reset - 1


def test_a_missing_permission_is_visible_and_can_be_retried(team, desk, hub):
    hub.withheld = {"statuses:write"}
    team.review()
    failed = team.delivery("status")
    assert failed.state == "failed"
    assert "'Commit statuses: read and write'" in failed.note
    assert len(team.reviews) == 1
    hub.withheld = set()
    with pytest.raises(Forbidden):
        retry_delivery(desk.teammate, failed)
    retry_delivery(desk.lead, failed)
    deliver()
    assert team.status["state"] == "success"
    assert not GitHubDelivery.objects.filter(state="failed").exists()


def test_a_late_status_says_what_holds_now(team, desk, hub):
    hub.fail("POST", f"/statuses/{team.head}", 503, times=2)
    team.review()
    team.open(again=True)
    team.later()
    deliver()
    assert [one["state"] for one in hub.statuses[team.head]] == ["pending"]


def test_the_same_status_is_not_sent_twice_in_a_row(team, hub):
    round = team.open()
    deliver()
    queue_status(team.link, team.number, team.head, round=round)
    deliver()
    assert len(hub.statuses[team.head]) == 1


def test_a_process_without_credentials_uses_up_no_try(team, desk, monkeypatch):
    desk.run(team.open())
    monkeypatch.delenv("GITHUB_TOKEN")
    deliver()
    assert (team.delivery("verdict").tries, "Set GITHUB_TOKEN" in team.delivery("verdict").note) == (0, True)


def test_writes_keep_within_githubs_pace(team, desk, hub):
    desk.run(team.open())
    earlier = {"link": team.link, "kind": "status", "state": "sent", "tried_at": timezone.now()}
    GitHubDelivery.objects.bulk_create(GitHubDelivery(**earlier) for _ in range(39))
    deliver()
    assert (len(hub.writes), team.delivery("verdict").state) == (1, "pending")


@pytest.mark.django_db(transaction=True)
def test_several_processes_deliver_each_thing_once(team, desk, hub):
    desk.run(team.open())
    together = threading.Barrier(4)

    def work():
        together.wait()
        delivery.deliver()
        connection.close()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(team.reviews), len(hub.statuses[team.head])) == (1, 1)
