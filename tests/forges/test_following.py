import pytest
from django.test import Client

from reviews.actions.opening.request import Request
from reviews.actions.pipeline.waking import foreground
from reviews.forges.incoming import reading
from reviews.forges.incoming.following import follow
from reviews.forges.incoming.polling import poll
from reviews.forges.links import configure_link
from reviews.models import Merge, PullRequest
from tests.forges.team import pull_event, signed


def post(body, headers):
    return Client().post("/api/v1/github/webhook/", body, "application/json", headers=headers)


def polled(team):
    team.later()
    poll()
    return team.chores()


def test_a_webhook_needs_its_signature_and_a_sound_payload(team, hub, monkeypatch):
    event = pull_event(hub, team.pull(), "opened")
    body, headers = signed("pull_request", event)
    assert post(*signed("pull_request", event, "another secret")).json()["code"] == "bad_signature"
    assert post(body + b" ", headers).status_code == post(body, {}).status_code == 403
    for unsound in (
        b"{",
        b"[]",
        b"\xff",
        event | {"number": "1"},
        event | {"number": 2**70},
        event | {"repository": 3},
    ):
        assert post(*signed("pull_request", unsound)).json()["code"] == "bad_webhook"
    assert post(*signed("ping", {"zen": ""})).json() == {"pull_requests": []}
    assert post(*signed("pull_request", event | {"repository": {"full_name": "a/b"}})).json() == {"pull_requests": []}
    monkeypatch.delenv("GITHUB_WEBHOOK_SECRET")
    assert post(*signed("pull_request", event, "")).json()["code"] == "no_webhook_secret"
    assert not PullRequest.objects.exists()


def test_repeated_and_late_webhooks_start_one_round_and_a_failed_look_is_repeated(team, desk, hub):
    team.pull()
    hub.fail("GET", f"/pulls/{team.number}", 502)
    team.webhook("opened")
    assert team.chores() is None
    team.later()
    first = team.chores()
    for action in ("opened", "closed", "synchronize", "edited"):
        team.webhook(action)
        assert team.chores().id == first.id
    assert (desk.runs("a"), len(team.reviews)) == (1, 1)


def test_polling_skips_drafts_cancels_overtaken_rounds_and_records_merges(team, desk, hub):
    hub.open_pull("change", updated_at="2001-01-01T00:00:00Z")  # untouched since before the connection
    team.pull(draft=True)
    assert polled(team) is None
    hub.edit(team.number, draft=False)
    team.later()
    poll()
    with foreground():
        follow()
    overtaken, old_head = team.repository.rounds.get(), team.head
    team.push(line10="v10 = 0")
    assert polled(team).head == team.head
    assert (desk.record(overtaken).state, hub.status(old_head)["state"]) == ("cancelled", "error")
    hub.calls.clear()
    polled(team)
    assert len(hub.calls) == 1

    team.push(line10="v10 = 1")
    hub.merge(team.number, "teammate")
    polled(team)
    merge = Merge.objects.get()
    assert (merge.merged_by, merge.stale, merge.outcome) == ("teammate", True, "approved")


def test_closing_cancels_the_round_and_reopening_starts_another(team, desk, hub):
    round = team.open()
    hub.edit(team.number, state="closed")
    assert polled(team).cancelled.reason == f"#{team.number} was closed."
    hub.edit(team.number, state="open")
    record = polled(team)
    assert (record.id != round.pk, record.passes) == (True, True)


def test_a_refused_head_says_why_and_is_reviewed_once_ci_passes(team, desk, hub):
    desk.use("gate", "a", ci="require")
    team.pull()
    hub.set_check_run(team.head, None)
    assert polled(team) is None
    assert (team.status["state"], team.status["description"][:27]) == ("pending", "Not reviewed: CI is pending")
    hub.set_check_run(team.head, "success")
    finished = {"action": "completed", "check_suite": {"head_sha": team.head}, "repository": {"full_name": hub.slug}}
    assert post(*signed("check_suite", finished)).json() == {"pull_requests": [team.number]}
    assert (team.chores().passes, team.status["state"]) == (True, "success")


def test_no_checks_is_believed_only_after_a_short_wait(team, desk, hub, monkeypatch):
    monkeypatch.setattr(reading, "CHECKS_START_WITHIN", 600)
    desk.use("gate", "a", ci="require")
    team.pull()
    assert polled(team) is None
    assert (team.status["state"], team.status["description"][:34]) == ("pending", "Not reviewed: No check has started")
    hub.pulls[team.number]["updated_at"] = "2020-01-01T00:00:00Z"
    assert polled(team).passes


def test_a_review_that_is_asked_for_sees_a_check_that_starts_late(team, desk, hub, monkeypatch):
    monkeypatch.setattr(reading, "CHECKS_START_WITHIN", 600)
    monkeypatch.setattr(reading, "_BETWEEN_LOOKS", 0.01)
    desk.use("gate", "a", ci="require")
    read = reading.read_pull_request(team.repository, team.pull())
    hub.set_check_run(team.head, "failure")
    assert (read.change.ci, reading.prepare(desk.lead, read, Request()).change.ci) == ("none", "failing")


@pytest.mark.parametrize("watch", [True, False])
def test_another_base_takes_the_green_away(team, desk, hub, watch):
    configure_link(desk.lead, desk.repository, watch=watch)
    hub.git("branch", "stacked", team.head)
    team.push(line10="v10 = 0")
    team.pull(base="stacked")
    team.review()
    desk.say("a", None)
    hub.edit(team.number, base=hub.pulls[team.number]["base"] | {"ref": "main"})
    polled(team)
    assert team.status["state"] == ("failure" if watch else "pending")
    assert team.reviews[0]["state"] == "DISMISSED"


def test_without_watching_a_push_only_makes_the_verdict_stale(team, desk, hub):
    configure_link(desk.lead, desk.repository, watch=False)
    first = team.review()
    team.push(line10="v10 = 0")
    hub.open_pull("change")
    now = polled(team)
    assert (now.id, now.stale, hub.stances(team.number)) == (first.id, True, {"ledger-bot": "DISMISSED"})
