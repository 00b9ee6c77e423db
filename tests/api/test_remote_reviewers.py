import json
from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.actions.pipeline.advance import advance_round
from reviews.models import Assignment, Report, Round
from tests.api_client import DIFF, Api
from tests.desk import CLEAN, report, seen

OPEN = {"repository": "shop", "ticket": 7, "policy": "test", "diff": DIFF}


@pytest.fixture
def bots(desk):
    desk.use("panel", {"name": "a", "remote": "bot"}, {"name": "b", "remote": "peer"})
    return Api.of(desk.bot), Api.of(desk.member("peer", "reviewer", bot=True))


def own(api):
    (assignment,) = api.get("assignments/?state=open")["results"]
    return f"assignments/{assignment['id']}/"


def test_two_bots_review_a_bare_diff(desk, bots):
    bot, peer = bots
    record = bot.post("rounds/", OPEN | {"criteria": "- Prices load\n- Nothing hangs"}, 202)
    packet = bot.get(own(bot) + "packet/")
    assert packet["diff"] == DIFF and "price = fetch()" in packet["brief"]
    assert [criterion["text"] for criterion in packet["criteria"]] == ["Prices load", "Nothing hangs"]

    assert bot.put(own(bot) + "report/", report(seen(line=1)))["state"] == "reported"
    peer.put(own(peer) + "report/", "VERDICT: merge\nCONCERNS: none\n")
    advance_round(Round.objects.get())

    record = bot.get(f"rounds/{record['id']}/?wait=5")
    assert (record["state"], [f["id"] for f in record["findings"]]) == ("triage", ["i1-F1"])
    assert bot.get("assignments/?state=open") == {"results": [], "next": None}


def test_an_assignment_is_only_its_accounts(desk, bots):
    bot, peer = bots
    bot.post("rounds/", OPEN)
    for other in (peer, Api.of(desk.lead)):
        assert other.get(own(bot) + "packet/", 404)["code"] == "unknown_assignment"
        assert other.put(own(bot) + "report/", CLEAN, 404)["code"] == "unknown_assignment"


def test_the_same_report_again_changes_nothing_and_another_is_refused(bots):
    bot, _ = bots
    bot.post("rounds/", OPEN)
    path = own(bot) + "report/"
    assert bot.put(path, CLEAN) == bot.put(path, CLEAN)
    assert bot.put(path, report(seen()), 409)["code"] == "already_reported"
    assert Report.objects.count() == 1


def test_a_report_that_cannot_be_read_leaves_the_assignment_open(bots):
    bot, _ = bots
    bot.post("rounds/", OPEN)
    assert bot.put(own(bot) + "report/", '{"findings": [{"title": "cut', 400)["code"] == "malformed_report"
    assert bot.put(own(bot) + "report/", {"findings": [], "revision": "abcdef12"}, 409)["code"] == "wrong_revision"
    assert bot.put(own(bot) + "report/", json.dumps(CLEAN).encode("utf-16"))["state"] == "reported"


def test_after_its_deadline_an_assignment_is_missing(bots):
    bot, _ = bots
    bot.post("rounds/", OPEN)
    path = own(bot)
    Assignment.objects.update(deadline=timezone.now() - timedelta(seconds=1))
    assert bot.get("assignments/?state=open")["results"] == []
    assert [one["state"] for one in bot.get("assignments/?state=missing")["results"]] == ["missing"]
    assert bot.put(path + "report/", CLEAN, 409)["code"] == "assignment_ended"


@pytest.mark.parametrize(("seconds_over", "state"), [(1, "open"), (3, "missing")])
def test_a_report_from_the_last_moment_has_time_to_be_stored(bots, monkeypatch, seconds_over, state):
    bots[0].post("rounds/", OPEN)
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    Assignment.objects.update(deadline=now - timedelta(seconds=seconds_over))
    advance_round(Round.objects.get())
    assert Assignment.objects.get(account="bot").state == state


def test_an_assignment_is_hidden_until_its_turn(desk):
    desk.use("panel", {"name": "a", "remote": "bot"}, check=["true"])
    bot = Api.of(desk.bot)
    bot.post("rounds/", {"repository": "shop", "policy": "test", "base": "main", "head": "change"})
    waiting = Assignment.objects.get(account="bot")
    assert bot.get("assignments/")["results"] == []
    bot.get(f"assignments/{waiting.pk}/packet/", 404)
