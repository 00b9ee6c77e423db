"""Telling the workers that a round has something to do. The queue carries only its id."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from reviews.models import Round
from reviews.queries.rounds.queues import queue_of

TASK = "reviews.workers.tasks.work_on_round"
_in_foreground: ContextVar[bool] = ContextVar("in_foreground", default=False)


@contextmanager
def foreground() -> Iterator[None]:
    """The caller runs its rounds itself, with its own environment, so no worker is woken for them."""
    token = _in_foreground.set(True)
    try:
        yield
    finally:
        _in_foreground.reset(token)


def wake(round: Round) -> None:
    """Runs in the action's transaction, so no task comes before its cause."""
    now = timezone.now()
    round.woken_at = now
    round.save(update_fields=["woken_at"])
    # Whoever holds the round looks for more work before letting go.
    if _in_foreground.get() or (round.lease_until and round.lease_until > now):
        return
    from django_q.tasks import async_task

    def enqueue() -> None:
        async_task(TASK, round.pk, cluster=queue_of(round), save=False)

    if "orm" in settings.Q_CLUSTER:
        enqueue()
    else:
        # With Redis away the action still stands, and the sweeper wakes the round later.
        transaction.on_commit(enqueue, robust=True)
