import os
from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from ledger.serving.intake import Intake
from reviews.actions.pipeline.waking import wake
from reviews.models import Round
from reviews.reviewers.job import Reply
from reviews.rules.vocabulary import AssignmentState
from reviews.workers import sweeping
from reviews.workers.claims import claim_round, record_replies, take_assignments
from reviews.workers.sweeping import sweep
from reviews.workers.tasks import work_on_round

pytestmark = pytest.mark.django_db(transaction=True)


def age(round, minutes, *columns):
    Round.objects.filter(pk=round.pk).update(**dict.fromkeys(columns, timezone.now() - timedelta(minutes=minutes)))


def test_a_lost_task_is_sent_again_but_one_that_only_waits_is_not(desk):
    round = desk.open()
    sweep()
    assert OrmQ.objects.count() == 0
    for _ in range(3):
        age(round, 1, "woken_at")
        sweep()
        assert OrmQ.objects.count() == 1


def test_a_worker_that_lost_its_lease_cannot_report(desk):
    round = desk.open()
    old = claim_round(round)
    (assignment,) = take_assignments(round, old)
    assert claim_round(round) is None
    age(round, 1, "lease_until")
    sweep()
    record_replies(
        round, old, {assignment: Reply(AssignmentState.FAILED, cause="Too late.")}, {assignment: timezone.now()}
    )
    assert (assignment.state, OrmQ.objects.count()) == ("open", 1)
    for _ in range(2):
        work_on_round(round.pk)
    assert (desk.record(round).outcome, desk.runs("a")) == ("approved", 1)


def test_a_reviewer_that_keeps_killing_its_worker_escalates(desk):
    round = desk.open()
    for _ in range(3):
        take_assignments(round, claim_round(round))
        age(round, 1, "lease_until")
    work_on_round(round.pk)
    record = desk.record(round)
    assert (record.outcome, record.assignments[0].cause) == ("escalated", "Its worker died 3 times while it ran.")


def test_a_task_is_left_for_a_host_that_has_the_repository(desk, tmp_path):
    round = desk.open()
    wake(round)
    os.rename(desk.repo.path, tmp_path / "elsewhere")
    assert Intake(1).dequeue() == []
    os.rename(tmp_path / "elsewhere", desk.repo.path)
    assert len(Intake(1).dequeue()) == 1


def test_a_cluster_takes_no_task_beyond_its_idle_workers(desk):
    round = desk.open()
    wake(round)
    wake(round)
    intake = Intake(1)
    assert [len(intake.dequeue()), len(intake.dequeue()), OrmQ.objects.count()] == [1, 0, 1]


def test_a_round_whose_repository_is_on_no_host_is_cancelled_with_the_cause(desk, tmp_path, monkeypatch):
    round = desk.open()
    os.rename(desk.repo.path, tmp_path / "elsewhere")
    later = timezone.now() + timedelta(minutes=11)
    monkeypatch.setattr(timezone, "now", lambda: later)

    def state_after_sweep(*, started, woken):
        monkeypatch.setattr(sweeping, "_STARTED", later - timedelta(minutes=started))
        age(round, woken, "woken_at")
        sweep()
        return desk.record(round).state

    assert state_after_sweep(started=1, woken=11) == "running"
    assert state_after_sweep(started=11, woken=1) == "running"
    assert state_after_sweep(started=11, woken=11) == "cancelled"
    assert "no worker could read the repository shop" in desk.round(round).cancellation.reason


def test_a_cluster_takes_a_task_for_each_idle_worker_at_once(desk):
    round = desk.open()
    wake(round)
    wake(round)
    intake = Intake(3)
    assert len(intake.dequeue()) == 2
    wake(round)
    wake(round)
    assert [len(intake.dequeue()), OrmQ.objects.count()] == [1, 1]
