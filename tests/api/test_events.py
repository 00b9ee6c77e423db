import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from reviews.actions.decisions.submissions import submit_report
from reviews.models import Event
from tests.access.world import diff
from tests.api_client import Api
from tests.desk import report, seen

LEAK = seen("The token is logged", 1, "blocker", category="security")


def kinds(answer):
    return [event["kind"] for event in answer["results"]]


def test_a_cursor_gives_what_has_happened_since(desk):
    desk.say("a", report(seen(line=1)))
    api = Api.of(desk.viewer)
    record = desk.review(diff(), accept=False)
    first = api.get("events/")
    assert (kinds(first), first["next"]) == (["round_opened", "batch_waiting"], None)
    desk.triage(record)
    second = api.get(f"events/?cursor={first['cursor']}&wait=5")
    assert [event["text"] for event in second["results"]] == ["shop review/7, round 1: changes requested."]
    assert kinds(api.get(f"events/?cursor={second['cursor']}&wait=0.01")) == []


def test_an_alert_is_for_leads_but_not_one_who_has_yet_to_report(desk):
    desk.use("panel", {"name": "a", "remote": "reviewing"}, {"name": "b", "remote": "teammate"})
    reviewing = desk.member("reviewing", "lead")
    round = desk.open(diff(), reports={"early": report(LEAK)})

    def alerts(actor):
        return [event["alert"]["title"] for event in Api.of(actor).all("events/?kind=security_alert")]

    assert [alerts(one) for one in (desk.lead, reviewing, desk.viewer)] == [["The token is logged"], [], []]
    submit_report(reviewing, round.assignments.get(reviewer="a"), '{"findings": []}')
    assert alerts(reviewing) == ["The token is logged"]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL: set TEST_DATABASE_URL")
@pytest.mark.django_db(transaction=True)
def test_a_cursor_does_not_pass_an_event_that_commits_late(desk):
    round, api = desk.open(diff()), Api.of(desk.viewer)
    written, may_commit = threading.Event(), threading.Event()

    def announce(kind):
        return Event.objects.create(repository=desk.repository, round=round, kind=kind).pk

    def slowly():
        with transaction.atomic():
            id = announce("override")
            written.set()
            may_commit.wait(30)
        connection.close()
        return id

    with ThreadPoolExecutor() as pool:
        late = pool.submit(slowly)
        assert written.wait(30)
        later_id = announce("round_voided")
        first = api.get("events/")
        may_commit.set()
    assert late.result() < later_id
    assert kinds(first) == ["round_opened", "round_voided"]
    assert kinds(api.get(f"events/?cursor={first['cursor']}")) == ["override"]
