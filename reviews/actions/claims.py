"""Who is working on a round. The queue may deliver a task twice or never; these rows are what counts."""

import os
import secrets
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from reviews.access import LEDGER
from reviews.actions.advance import advance_round
from reviews.actions.assignments import end, start
from reviews.actions.journal import on_round
from reviews.actions.replies import store_reply
from reviews.actions.waking import wake
from reviews.models import Assignment, Round
from reviews.queries.checkouts import is_stale, needs_git, round_git, this_host
from reviews.queries.record import rounds
from reviews.reviewers.job import Reply
from reviews.rules.vocabulary import AssignmentState, RoundState

LEASE = timedelta(seconds=30)
_WAKE_AGAIN_AFTER = timedelta(seconds=10)
_MOST_TRIES = 3


def claim_round(round: Round) -> str | None:
    """A token, unless the round is not running, is held by somebody alive, or needs a repository that is not here."""
    if needs_git(round) and round_git(round) is None:
        return None
    seen = (
        Round.objects.filter(pk=round.pk, state=RoundState.RUNNING)
        .values_list("claim", "holder", "lease_until")
        .first()
    )
    if seen is None or (seen[2] and seen[2] > timezone.now() and not _has_died(seen[1])):
        return None
    claim = secrets.token_hex(16)
    mine = {"claim": claim, "holder": f"{this_host()}:{os.getpid()}", "lease_until": timezone.now() + LEASE}
    return claim if Round.objects.filter(pk=round.pk, claim=seen[0], lease_until=seen[2]).update(**mine) else None


def renew_claim(round: Round, claim: str) -> bool:
    """False once the round has ended or somebody else has taken it."""
    return bool(
        Round.objects.filter(pk=round.pk, claim=claim, state=RoundState.RUNNING).update(
            lease_until=timezone.now() + LEASE
        )
    )


def release_claim(round: Round, claim: str) -> None:
    with on_round(round, LEDGER, "release_claim"):
        if round.claim != claim:
            return
        round.claim, round.holder, round.lease_until = "", "", None
        round.save(update_fields=["claim", "holder", "lease_until"])
        if _has_work(round):
            wake(round)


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
            assignment.tries += 1
            assignment.save(update_fields=["tries"])
            taken.append(assignment)
        start(journal, round, taken)
        return taken


def record_reply(round: Round, claim: str, assignment: Assignment, reply: Reply) -> None:
    """Only under the current claim, and only once."""
    with on_round(round, LEDGER, "record_reply") as journal:
        assignment.refresh_from_db()
        if round.claim == claim and round.state == RoundState.RUNNING and assignment.state == AssignmentState.OPEN:
            store_reply(journal, round, assignment, reply)


def sweep() -> None:
    """Wake the rounds that nobody is working on, and end those whose deadlines or heads have passed them by."""
    now = timezone.now()
    for round in rounds().filter(state=RoundState.RUNNING):
        if round.lease_until and round.lease_until > now and not _has_died(round.holder):
            continue
        overdue = round.assignments.filter(state=AssignmentState.OPEN, deadline__lt=now).exists()
        forgotten = round.claim or round.woken_at is None or round.woken_at < now - _WAKE_AGAIN_AFTER
        if overdue or is_stale(round):
            advance_round(round)
        elif forgotten and _has_work(round):
            release_claim(round, round.claim)


def _has_work(round: Round) -> bool:
    """All but a round that only waits for remote reviewers."""
    waiting = round.assignments.filter(state=AssignmentState.OPEN, stage=round.stage)
    return round.state == RoundState.RUNNING and (
        waiting.filter(account="").exists() or not waiting.filter(~Q(account="")).exists()
    )


def _has_died(holder: str) -> bool:
    """Known only of a process on this host. Any other keeps its lease until that runs out."""
    host, _, pid = holder.rpartition(":")
    if host != this_host() or not pid.isdigit():
        return False
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    return False
