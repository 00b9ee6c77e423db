"""Finding the rounds that a lost task, a dead worker or a passed deadline has left standing."""

import logging
import time
from collections import defaultdict
from datetime import datetime, timedelta

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from reviews.access import LEDGER
from reviews.actions.journal import lock, on_round
from reviews.actions.pipeline.advance import advance_round
from reviews.actions.pipeline.cancel import cancel
from reviews.actions.pipeline.fetching import fetched_or_ended
from reviews.config import load_config
from reviews.models import Round, Ticket
from reviews.queries.rounds.checkouts import is_stale, origin_of
from reviews.queries.rounds.queues import can_run_here, queue_of
from reviews.queries.rounds.record import rounds
from reviews.rules.vocabulary import AssignmentState, RoundState
from reviews.workers.claims import has_work, is_held, let_go
from reviews.workers.runner import leaving, waiting_out

_WAKE_AGAIN_AFTER = timedelta(seconds=10)
_SHORTEST_OUTAGE, _LONGEST_RESPITE = 1.0, 15.0  # seconds
_STARTED = timezone.now()

log = logging.getLogger(__name__)


def sweep() -> None:
    """Wake the rounds that nobody is working on, and end those whose deadlines or heads have passed them by."""
    waiting: dict[str, list[Round]] = defaultdict(list)
    running = Round.objects.filter(state=RoundState.RUNNING)
    _allow_for_outage(running)
    unheld = [round.pk for round in running.only("holder", "lease_until") if not is_held(round)]
    for round in rounds().filter(pk__in=unheld, state=RoundState.RUNNING).order_by("id"):
        try:
            if not is_held(round) and _waits_for_worker(round):
                waiting[queue_of(round)].append(round)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            log.exception("A round could not be swept", extra={"round": round.pk})
    for queue, its_rounds in waiting.items():
        _wake_forgotten(queue, its_rounds)


def _allow_for_outage(running: QuerySet[Round]) -> None:
    """Those who held a report or a lease while nobody could write get time to write, before they are judged."""

    def take_turns() -> None:
        tickets = list(Ticket.objects.filter(rounds__in=running))
        # On SQLite any turn will do. Elsewhere a lock on one ticket shows only when that ticket is asked for.
        for ticket in tickets[:1] if connection.vendor == "sqlite" else tickets:
            with transaction.atomic():
                lock(ticket)

    start = time.monotonic()
    waiting_out(take_turns)
    if (waited := time.monotonic() - start) > _SHORTEST_OUTAGE:
        leaving.wait(min(waited, _LONGEST_RESPITE))


def _waits_for_worker(round: Round) -> bool:
    """Does whatever is due in a round that nobody holds. True if its task should be in the queue by now."""
    deadline = round.assignments.filter(state=AssignmentState.OPEN).aggregate(first=Min("deadline"))["first"]
    overdue = deadline is not None and deadline < timezone.now()
    if origin_of(round.repository, round.artifact).is_copy and not can_run_here(round):
        # Any worker can fetch its commits.
        if overdue and fetched_or_ended(round):
            advance_round(round)
        return not overdue and has_work(round)
    if not can_run_here(round):
        if overdue or has_work(round):
            _end_if_stranded(round, deadline if overdue else None)
    elif overdue or is_stale(round):
        advance_round(round)
    elif round.claim:
        _wake_again(round)
    else:
        return has_work(round)
    return False


def _wake_forgotten(queue: str, waiting: list[Round]) -> None:
    from django_q.brokers import get_broker

    now = timezone.now()
    forgotten = [round for round in waiting if not round.woken_at or round.woken_at < now - _WAKE_AGAIN_AFTER]
    # This also tells the hosts without the repository that somebody has it.
    for round in forgotten:
        Round.objects.filter(pk=round.pk).update(woken_at=now)
    # Behind busy workers the tasks are still there, and sending them again would only lengthen the queue.
    if forgotten and get_broker(queue).queue_size() < len(waiting):
        for round in forgotten:
            _wake_again(round)


def _wake_again(round: Round) -> None:
    with on_round(round, LEDGER, "wake_again"):
        if not is_held(round):
            let_go(round)


def _end_if_stranded(round: Round, overdue_since: datetime | None) -> None:
    minutes = load_config().stranded_minutes

    def is_stranded() -> bool:
        # After an outage, the host with the repository gets its time to start too.
        signs = [_STARTED, round.created_at, round.woken_at, round.lease_until, overdue_since]
        return max(filter(None, signs)) < timezone.now() - timedelta(minutes=minutes)

    if not is_stranded():
        return
    with on_round(round, LEDGER, "cancel_round") as journal:
        if round.state == RoundState.RUNNING and is_stranded():
            repository = round.repository
            cancel(
                journal,
                round,
                f"For {minutes:g} minutes no worker could read the repository {repository.name}"
                f" ({repository.git_dir or 'no folder'}, registered on {repository.host or 'no host'})."
                " Start `review-ledger worker` on a host that has it, and ask again.",
            )
