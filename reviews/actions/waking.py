"""Telling the workers that a round has something to do. The queue carries only its id."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.utils import timezone

from reviews.models import Round

TASK = "reviews.tasks.work_on_round"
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
    """Runs in the action's transaction, so the task exists exactly when its cause does."""
    now = timezone.now()
    round.woken_at = now
    round.save(update_fields=["woken_at"])
    # Whoever holds the round looks for more work before letting go.
    if _in_foreground.get() or (round.lease_until and round.lease_until > now):
        return
    from django_q.tasks import async_task

    async_task(TASK, round.pk)
