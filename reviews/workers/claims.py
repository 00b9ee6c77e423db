"""Who is working on a round. The queue may deliver a task twice or never; these rows are what counts."""

import os
import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from reviews.access import LEDGER
from reviews.actions.forge import forge
from reviews.actions.journal import on_round
from reviews.actions.pipeline.assignments import end, start
from reviews.actions.pipeline.fetching import fetched_or_ended
from reviews.actions.pipeline.replies import store_reply
from reviews.actions.pipeline.waking import wake
from reviews.models import Assignment, Round
from reviews.queries.rounds.checkouts import this_host
from reviews.queries.rounds.queues import can_run_here
from reviews.queries.rounds.record import open_assignments
from reviews.reviewers.job import Reply
from reviews.rules.vocabulary import AssignmentState, RoundState

LEASE = timedelta(seconds=30)
_MOST_TRIES = 3
_UNCLAIMED = {"claim": "", "holder": "", "lease_until": None}


def claim_round(round: Round) -> str | None:
    """A token, unless the round is not running, is held by somebody alive, or needs a repository that is not here."""
    if not (fetched_or_ended(round) and can_run_here(round)):
        return None
    running = Round.objects.filter(pk=round.pk, state=RoundState.RUNNING)
    seen = running.only("claim", "holder", "lease_until").first()
    if seen is None or is_held(seen):
        return None
    claim = secrets.token_hex(16)
    mine = {"claim": claim, "holder": f"{_process_space()}:{os.getpid()}", "lease_until": timezone.now() + LEASE}
    return claim if running.filter(claim=seen.claim, lease_until=seen.lease_until).update(**mine) else None


def renew_claim(round: Round, claim: str) -> bool:
    """False once the round has ended or somebody else has taken it."""
    held = Round.objects.filter(pk=round.pk, claim=claim, state=RoundState.RUNNING)
    # Locked first, since a lease that is dated before a long wait would be over when it is written.
    with transaction.atomic():
        return bool(held.select_for_update().exists() and held.update(lease_until=timezone.now() + LEASE))


def release_claim(round: Round, claim: str) -> None:
    with on_round(round, LEDGER, "release_claim"):
        if round.claim == claim:
            let_go(round)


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
        for assignment in open_assignments(round.pk):
            if assignment.account or assignment.stage != round.stage:
                continue
            if assignment.tries >= _MOST_TRIES:
                end(journal, assignment, AssignmentState.FAILED, f"Its worker died {_MOST_TRIES} times while it ran.")
                continue
            taken.append(assignment)
        round.assignments.filter(pk__in=[one.pk for one in taken]).update(tries=F("tries") + 1)
        start(journal, round, taken)
        return taken


def record_replies(
    round: Round, claim: str, replies: dict[Assignment, Reply], arrived: dict[Assignment, datetime]
) -> None:
    """Only under the current claim, and only once."""
    with on_round(round, LEDGER, "record_replies") as journal:
        if round.claim == claim and round.state == RoundState.RUNNING:
            for assignment in open_assignments(round.pk):
                if assignment in replies:
                    store_reply(journal, round, assignment, replies[assignment], arrived[assignment])


def let_go(round: Round) -> None:
    vars(round).update(_UNCLAIMED)
    round.save(update_fields=list(_UNCLAIMED))
    if has_work(round):
        wake(round)


def has_work(round: Round) -> bool:
    """All but a round that only waits for remote reviewers, or for the time to try a push again."""
    if round.state != RoundState.RUNNING or ((push_at := forge().next_push(round)) and push_at > timezone.now()):
        return False
    accounts = {one.account for one in open_assignments(round.pk) if one.stage == round.stage}
    return not accounts or "" in accounts


def is_held(round: Round) -> bool:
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
