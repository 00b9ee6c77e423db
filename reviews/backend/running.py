"""Running a round in the command's own process, so that no server is needed."""

import math
import signal
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from django.db.models import Q

from reviews.access import Actor
from reviews.actions.pipeline.cancel import cancel_round
from reviews.actions.pipeline.waking import foreground
from reviews.backend.lookup import client
from reviews.backend.shapes import Progress
from reviews.errors import Conflict
from reviews.models import Round
from reviews.queries.rounds.record import build_record
from reviews.rules.vocabulary import RoundState

_BETWEEN_LOOKS = 2  # seconds


class Audience:
    """Filled in by the command line when it connects."""

    watch: Callable[[], AbstractContextManager[Callable[[list[Progress]], None]]]
    tell: Callable[[str], None]  # for remarks that are no part of the result


audience = Audience()


def run_here(actor: Actor, action: Callable[[], Round]) -> Round:
    """Takes an action, and runs its round until that needs somebody else. Ctrl-C cancels the round."""
    if client.get():
        return action()  # the server's workers run it, and the client waits
    from reviews.workers.runner import run_to_rest  # a command that only reads starts faster without it

    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
        signal.signal(number, signal.default_int_handler)
    with foreground():
        round = action()
        try:
            with audience.watch() as show:
                run_to_rest(round, _Watcher(show))
        except KeyboardInterrupt:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            with suppress(Conflict):  # it had just finished
                cancel_round(actor, round, "It was interrupted on the command line.")
                audience.tell(f"Round {round.pk} is cancelled.")
            raise
    return round


def progress_of(round: Round) -> list[Progress]:
    return [Progress(*row) for row in round.assignments.order_by("id").values_list(*Progress._fields)]


class _Watcher:
    """Shows a round's progress, and says once that it is running long."""

    def __init__(self, show: Callable[[list[Progress]], None]) -> None:
        self._show, self._next_look = show, time.monotonic() + _BETWEEN_LOOKS

    def __call__(self, round: Round) -> None:
        self._show(progress_of(round))
        if time.monotonic() < self._next_look or round.state != RoundState.RUNNING:
            return
        notices = build_record(round, with_reports=False, only=Q(pk=None)).warnings
        self._next_look = math.inf if notices else time.monotonic() + _BETWEEN_LOOKS
        for notice in notices:
            audience.tell(notice.message)
