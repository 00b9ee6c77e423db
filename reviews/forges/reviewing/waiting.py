"""Waiting for a forge reviewer to answer."""

import threading
import time
from collections.abc import Callable
from functools import partial

from reviews.forges.clients import client
from reviews.forges.conversation import Conversation
from reviews.forges.errors import Unavailable
from reviews.forges.queries import link_of, pull_number
from reviews.forges.reviewing.reports import audit_answer, reply_of, said_by
from reviews.models import GitHubLink, Round
from reviews.reviewers.job import Job, Reply
from reviews.rules.vocabulary import AssignmentState

_FIRST_WAIT, _LONGEST_WAIT = 5.0, 60.0
_FRESH = 2.0

# A round's forge reviewers wake together, and share one reading.
_reading = threading.Lock()
_latest: dict[tuple[object, ...], tuple[float, Conversation]] = {}


def reviewer_on(round: Round) -> Callable[[Job], Reply] | None:
    number = pull_number(round.artifact)
    link = link_of(round.repository_id) if number else None
    return partial(_wait_for_reviewer, link, number) if link and number else None


def _wait_for_reviewer(link: GitHubLink, number: int, job: Job) -> Reply:
    login, wait, cause = job.reviewer.forge or "", _FIRST_WAIT, ""
    while True:
        try:
            if reply := _look(link, number, job, login):
                return reply
            cause, pause = f"{login} had not reviewed {job.packet.head[:10]} on {link.forge} by its deadline.", wait
        except Unavailable as outage:
            cause, pause = outage.message, max(wait, outage.wait)
        # The last look is made a moment before the deadline.
        left = job.seconds_left - 1
        if left <= 0 or (pause > wait and pause > left) or job.stop.wait(min(pause, left)):
            return Reply(AssignmentState.MISSING, cause=cause)
        wait = min(2 * wait, _LONGEST_WAIT)


def _look(link: GitHubLink, number: int, job: Job, login: str) -> Reply | None:
    remote = client(link)
    key = (remote.settings.url, link.slug, number, job.packet.head)
    with _reading:
        for old in [old for old, (at, _) in _latest.items() if time.monotonic() - at > _FRESH]:
            del _latest[old]
        conversation = _latest.setdefault(key, (time.monotonic(), Conversation(remote, number)))[1]
        reply = reply_of(said_by(conversation, login, job.packet.head))
        if not (reply and reply.report):
            return reply
        own = [prior for prior in job.packet.prior_findings if job.reviewer.name in prior.raised_by]
        audit = [answer for prior in own if (answer := audit_answer(conversation, login, reply.report, prior))]
    return Reply(reply.state, reply.raw, reply.report.model_copy(update={"audit": audit}))
