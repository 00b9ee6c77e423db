"""Running a round's reviewers: a thread for each, while only the calling thread uses the database."""

import threading
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from queue import Empty, SimpleQueue

from django.utils import timezone

from reviews.actions.forge import forge
from reviews.actions.pipeline.advance import advance_round
from reviews.actions.pipeline.replies import prepare_reply
from reviews.config import load_config
from reviews.models import Assignment, Round
from reviews.outages import Result, patiently
from reviews.queries.rounds.checkouts import is_stale
from reviews.queries.rounds.jobs import jobs_for
from reviews.queries.rounds.queues import can_run_here
from reviews.queries.rounds.record import open_assignments
from reviews.reviewers.dispatch import run_job
from reviews.reviewers.job import Job, Reply
from reviews.rules.vocabulary import RoundState
from reviews.workers.claims import claim_round, hand_back, record_replies, release_claim, renew_claim, take_assignments

Progress = Callable[[Round], None]

_HEARTBEAT = 2.0
_GRACE = 5.0  # for a reviewer to notice its deadline or a stop, and to clean up
_POLL = 0.25
_RESPITE = 5.0  # for a remote report to be stored after an outage

# Set when this process is about to end. Its running reviewers are stopped, and left to another worker.
leaving = threading.Event()


def waiting_out(step: Callable[[], Result]) -> Result:
    """Outlasts an outage of the database, unless this process is told to end."""
    return patiently(step, leaving)


def run_to_rest(round: Round, progress: Progress = lambda round: None) -> None:
    """In the foreground, until the round is finished, or waits for a person or for a host with its repository."""
    claim = None
    if round.state == RoundState.RUNNING:
        forge().fetch(round)
    try:
        while round.state == RoundState.RUNNING and can_run_here(round):
            progress(round)
            claim = claim if claim and renew_claim(round, claim) else claim_round(round)
            if not (claim and waiting_out(partial(run_stage, round, claim, progress))):
                time.sleep(_POLL)
                round.refresh_from_db(fields=Round.lifecycle)
        progress(round)
    finally:
        if claim:
            release_claim(round, claim)


def run_stage(round: Round, claim: str, progress: Progress = lambda round: None) -> bool:
    """Run what is due and move the round on. False if there was only waiting to do."""
    stage = round.stage

    def now_due() -> list[Assignment]:
        return [assignment for assignment in open_assignments(round.pk) if assignment.stage == stage]

    if any(assignment.started_at for assignment in now_due()):
        # It is being resumed, so some deadlines may have passed.
        _advance(round, claim)
    assignments = take_assignments(round, claim)
    if assignments:
        _run_together(round, claim, assignments, progress)
    if leaving.is_set():
        hand_back(round, claim, assignments)
    elif assignments or not now_due():
        _advance(round, claim)
    return bool(assignments) or round.state != RoundState.RUNNING


def _advance(round: Round, claim: str) -> None:
    """A remote report that came in time may be waiting out an outage too, so it gets time to be stored first."""
    overdue = open_assignments(round.pk).filter(deadline__lt=timezone.now()).exclude(account="")
    if overdue.exists():
        # Once this write is through, the report's can be too.
        renew_claim(round, claim)
        until = time.monotonic() + _RESPITE
        while time.monotonic() < until and overdue.exists():
            if leaving.wait(_POLL):
                return
    advance_round(round)


def _run_together(round: Round, claim: str, assignments: list[Assignment], progress: Progress) -> None:
    jobs = dict(zip(assignments, jobs_for(round, assignments, forge().reviewer(round)), strict=True))
    replies: SimpleQueue[tuple[Assignment, Reply]] = SimpleQueue()
    times: dict[Assignment, datetime] = {}  # an outage before a reply is stored is not its reviewer's time
    places = threading.Semaphore(load_config().limits.reviewers)

    def work(assignment: Assignment, job: Job) -> None:
        with places:
            reply = run_job(job)
            times[assignment] = timezone.now()
            replies.put((assignment, reply))

    def record(arrived: dict[Assignment, Reply]) -> None:
        prepared = {
            one: prepare_reply(round, jobs[one].reviewer, jobs[one].stage, jobs[one].packet, reply)
            for one, reply in arrived.items()
        }
        record_replies(round, claim, prepared, times)

    # Daemon threads, so that a reviewer that ignores its deadline cannot keep the process alive.
    threads = [threading.Thread(target=work, args=pair, daemon=True) for pair in jobs.items()]
    pending, beat = dict(jobs), time.monotonic()
    try:
        for thread in threads:
            thread.start()
        while not replies.empty() or any(time.monotonic() < job.deadline + _GRACE for job in pending.values()):
            waiting_out(partial(progress, round))
            try:
                first = replies.get(timeout=_POLL)
            except Empty:
                if leaving.is_set():
                    return
            else:
                # Those that came meanwhile share its transaction.
                arrived = dict([first, *(replies.get() for _ in range(replies.qsize()))])
                waiting_out(partial(record, arrived))
                pending = {one: job for one, job in pending.items() if one not in arrived}
            if pending and time.monotonic() - beat > _HEARTBEAT:
                beat = time.monotonic()
                if not waiting_out(lambda: renew_claim(round, claim) and not is_stale(round)):
                    return
    finally:
        for job in jobs.values():
            job.stop.set()
        until = time.monotonic() + _GRACE
        for thread in threads:
            if thread.is_alive():
                thread.join(max(0, until - time.monotonic()))
