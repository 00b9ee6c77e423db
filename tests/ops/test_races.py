"""Each runs on either database. Only PostgreSQL lets two writers overlap, so that is where they bite."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from reviews.actions.decisions.submissions import submit_report
from reviews.actions.decisions.triage import triage_batch
from reviews.actions.pipeline.cancel import cancel_round
from reviews.errors import Conflict
from reviews.models import Assignment, Round, Ticket
from reviews.queries.verify import verify_ledger
from reviews.workers.claims import claim_round
from reviews.workers.sweeping import sweep
from reviews.workers.tasks import work_on_round
from tests.desk import CLEAN, report, seen

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*steps):
    """What each gave, or the conflict that it met."""
    barrier = threading.Barrier(len(steps))

    def run(step):
        connection.ensure_connection()
        barrier.wait()
        try:
            return step()
        except Conflict as conflict:
            return conflict
        finally:
            connection.close()

    with ThreadPoolExecutor(len(steps)) as pool:
        results = list(pool.map(run, steps))
    assert verify_ledger() == []
    return results


@pytest.fixture
def actor(desk):
    return desk.teammate


@pytest.mark.parametrize("ticket", [7, None])
def test_the_same_request_opens_one_round(desk, actor, ticket):
    change = desk.change()
    opened = at_once(*[lambda: desk.open(change, ticket=ticket).pk] * 6)
    assert (len(set(opened)), Round.objects.count(), Ticket.objects.count()) == (1, 1, 1)


def test_different_tickets_share_one_chain(desk, actor):
    change = desk.change()
    opened = at_once(*[lambda n=n: desk.open(change, ticket=n).pk for n in range(1, 7)])
    assert len(set(opened)) == 6


def test_one_claim_wins(desk):
    round = desk.open()
    assert sum(map(bool, at_once(*[lambda: claim_round(desk.round(round))] * 8))) == 1


def test_a_task_delivered_many_times_runs_its_reviewer_once(desk):
    round = desk.open()
    at_once(*[lambda: work_on_round(round.pk)] * 5, sweep)
    assert (desk.runs("a"), round.verdicts.count()) == (1, 1)


def test_the_last_of_reports_that_arrive_together_wakes_the_round(desk):
    bots = {name: desk.member(name, "reviewer", bot=True) for name in "abcdef"}
    desk.use("panel", *({"name": name, "remote": name} for name in bots))
    round = desk.open()

    def reporter(name):
        return lambda: submit_report(bots[name], Assignment.objects.get(account=name), json.dumps(CLEAN))

    at_once(*map(reporter, [*bots, *bots]))
    assert Round.objects.get().woken_at is not None
    work_on_round(round.pk)
    assert (desk.record(round).outcome, round.assignments.filter(state="reported").count()) == ("approved", 6)


def test_a_batch_is_decided_or_cancelled_once(desk, actor):
    desk.say("a", report(seen()))
    record = desk.review(accept=False)
    steps = [lambda: triage_batch(actor, desk.round(record)), lambda: cancel_round(actor, desk.round(record))]
    results = at_once(*steps * 3)
    assert sum(not isinstance(result, Conflict) for result in results) == 1
    assert desk.round(record).seals.count() == 1
