"""Who is working on a round. The queue may deliver a task twice or never; these rows are what counts."""

import logging
import os
import secrets
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.db import InterfaceError, OperationalError
from django.db.models import F, Min
from django.utils import timezone

from reviews.access import LEDGER
from reviews.actions.advance import advance_round
from reviews.actions.assignments import end, start
from reviews.actions.cancel import cancel
from reviews.actions.github.mirrors import fetched_or_ended
from reviews.actions.journal import on_round
from reviews.actions.replies import store_reply
from reviews.actions.waking import wake
from reviews.config import load_config
from reviews.models import Assignment, Round
from reviews.queries.checkouts import is_stale, this_host
from reviews.queries.github import waits_to_push
from reviews.queries.queues import can_run_here, queue_of
from reviews.queries.record import rounds
from reviews.reviewers.job import Reply
from reviews.rules.vocabulary import ArtifactKind, AssignmentState, RoundState

LEASE = timedelta(seconds=30)
_WAKE_AGAIN_AFTER = timedelta(seconds=10)
_MOST_TRIES = 3
_UNCLAIMED = {"claim": "", "holder": "", "lease_until": None}
_STARTED = timezone.now()

log = logging.getLogger(__name__)


def claim_round(round: Round) -> str | None:
    """A token, unless the round is not running, is held by somebody alive, or needs a repository that is not here."""
    if not (fetched_or_ended(round) and can_run_here(round)):
        return None
    seen = (
        Round.objects.filter(pk=round.pk, state=RoundState.RUNNING)
        .values_list("claim", "holder", "lease_until")
        .first()
    )
    if seen is None or (seen[2] and seen[2] > timezone.now() and not _has_died(seen[1])):
        return None
    claim = secrets.token_hex(16)
    mine = {"claim": claim, "holder": f"{_process_space()}:{os.getpid()}", "lease_until": timezone.now() + LEASE}
    return claim if Round.objects.filter(pk=round.pk, claim=seen[0], lease_until=seen[2]).update(**mine) else None


def renew_claim(round: Round, claim: str) -> bool:
    """False once the round has ended or somebody else has taken it."""
    return bool(
        Round.objects.filter(pk=round.pk, claim=claim, state=RoundState.RUNNING).update(
            lease_until=timezone.now() + LEASE
        )
    )


def release_claim(round: Round, claim: str) -> None:
    if Round.objects.filter(pk=round.pk, claim=claim, state=RoundState.CLOSED).update(**_UNCLAIMED):
        return
    with on_round(round, LEDGER, "release_claim"):
        if round.claim == claim:
            _let_go(round)


def hand_back(round: Round, claim: str, assignments: list[Assignment]) -> None:
    """A worker that is told to stop has not died, so the try does not count."""
    unfinished = round.assignments.filter(pk__in=[one.pk for one in assignments], state=AssignmentState.OPEN)
    with on_round(round, LEDGER, "hand_back"):
        if round.claim == claim:
            unfinished.update(tries=F("tries") - 1)


def take_assignments(round: Round, claim: str) -> list[Assignment]:
    """The present stage's assignments that the ledger runs itself."""
    with on_round(round, LEDGER, "start_assignments") as journal:
        if round.claim != claim or round.state != RoundState.RUNNING:
            return []
        taken = []
        for assignment in round.assignments.filter(stage=round.stage, state=AssignmentState.OPEN, account="").order_by(
            "id"
        ):
            if assignment.tries >= _MOST_TRIES:
                end(journal, assignment, AssignmentState.FAILED, f"Its worker died {_MOST_TRIES} times while it ran.")
                continue
            taken.append(assignment)
        Assignment.objects.filter(pk__in=[one.pk for one in taken]).update(tries=F("tries") + 1)
        start(journal, round, taken)
        return taken


def record_replies(round: Round, claim: str, replies: dict[Assignment, Reply]) -> None:
    """Only under the current claim, and only once."""
    with on_round(round, LEDGER, "record_replies") as journal:
        if round.claim == claim and round.state == RoundState.RUNNING:
            for assignment in round.assignments.filter(state=AssignmentState.OPEN).order_by("id"):
                if assignment in replies:
                    store_reply(journal, round, assignment, replies[assignment])


def sweep() -> None:
    """Wake the rounds that nobody is working on, and end those whose deadlines or heads have passed them by."""
    waiting: dict[str, list[Round]] = defaultdict(list)
    for round in rounds().filter(state=RoundState.RUNNING).order_by("id"):
        try:
            if not _is_held(round) and _waits_for_worker(round):
                waiting[queue_of(round)].append(round)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            log.exception("A round could not be swept", extra={"round": round.pk})
    for queue, its_rounds in waiting.items():
        _wake_forgotten(queue, its_rounds)


def _waits_for_worker(round: Round) -> bool:
    """Does whatever is due in a round that nobody holds. True if its task should be in the queue by now."""
    deadline = round.assignments.filter(state=AssignmentState.OPEN).aggregate(first=Min("deadline"))["first"]
    overdue = deadline is not None and deadline < timezone.now()
    if round.artifact.kind == ArtifactKind.PULL_REQUEST and not can_run_here(round):
        # Any worker can fetch its commits.
        if overdue and fetched_or_ended(round):
            advance_round(round)
        return not overdue and _has_work(round)
    if not can_run_here(round):
        if overdue or _has_work(round):
            _end_if_stranded(round, deadline if overdue else None)
    elif overdue or is_stale(round):
        advance_round(round)
    elif round.claim:
        _wake_again(round)
    else:
        return _has_work(round)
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
        if not _is_held(round):
            _let_go(round)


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


def _let_go(round: Round) -> None:
    vars(round).update(_UNCLAIMED)
    round.save(update_fields=list(_UNCLAIMED))
    if _has_work(round):
        wake(round)


def _has_work(round: Round) -> bool:
    """All but a round that only waits for remote reviewers, or for the time to try a push again."""
    if round.state != RoundState.RUNNING or waits_to_push(round):
        return False
    accounts = set(
        round.assignments.filter(state=AssignmentState.OPEN, stage=round.stage).values_list("account", flat=True)
    )
    return not accounts or "" in accounts


def _is_held(round: Round) -> bool:
    return bool(round.lease_until and round.lease_until > timezone.now() and not _has_died(round.holder))


def _has_died(holder: str) -> bool:
    """Known only of a process on this host. Any other keeps its lease until that runs out."""
    space, _, pid = holder.rpartition(":")
    if space != _process_space() or not pid.isdigit():
        return False
    try:
        os.kill(int(pid), 0)
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] == b"Z"
    except ProcessLookupError:
        return True
    except (OSError, IndexError):
        return False


def _process_space() -> str:
    """Where a process id means the same process. Containers can share a host name and not their ids."""
    with suppress(OSError):
        return f"{this_host()}/{os.stat('/proc/self/ns/pid').st_ino}"
    return this_host()
