"""A review bot or person on the pull request. What they wrote on the round's head is their report."""

import json
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from reviews.forges.comments import notice, observed, says_clean
from reviews.forges.github.queries import link_of, pull_number
from reviews.forges.github.remote.addresses import PullAddress
from reviews.forges.github.remote.client import GitHub
from reviews.forges.github.remote.conversation import Conversation, is_ours
from reviews.forges.github.remote.errors import Unavailable
from reviews.forges.github.remote.shapes import InlineComment, Remark, Review
from reviews.models import Round
from reviews.reviewers.job import Job, Reply
from reviews.rules.record.packet import FindingBrief
from reviews.rules.record.report import AuditAnswer, Observation, Report
from reviews.rules.text import shorten
from reviews.rules.vocabulary import AssignmentState, Severity, Vote

_FIRST_WAIT, _LONGEST_WAIT = 5.0, 60.0
_FRESH = 2.0
_LONGEST_ALL_CLEAR = 80  # a person who writes more has something to say
_VOTES = {"APPROVED": Vote.MERGE, "CHANGES_REQUESTED": Vote.REVISE}
_COMMIT = re.compile(r"\b[0-9a-f]{7,64}\b")

# A round's forge reviewers wake together, and share one reading.
_reading = threading.Lock()
_latest: dict[tuple[object, ...], tuple[float, Conversation]] = {}


@dataclass(frozen=True)
class Said:
    """What one account wrote on one head."""

    reviews: list[Review]
    inline: list[InlineComment]
    remarks: list[Remark]


def reviewer_on(round: Round) -> Callable[[Job], Reply] | None:
    number = pull_number(round.artifact)
    link = link_of(round.repository_id) if number else None
    return partial(_wait_for_reviewer, PullAddress(link.slug, number)) if link and number else None


def _wait_for_reviewer(pull: PullAddress, job: Job) -> Reply:
    login, wait, cause = job.reviewer.forge or "", _FIRST_WAIT, ""
    while True:
        try:
            if reply := _look(pull, job, login):
                return reply
            cause, pause = f"{login} had not reviewed {job.packet.head[:10]} on GitHub by its deadline.", wait
        except Unavailable as outage:
            cause, pause = outage.message, max(wait, outage.wait)
        # The last look is made a moment before the deadline.
        left = job.seconds_left - 1
        if left <= 0 or (pause > wait and pause > left) or job.stop.wait(min(pause, left)):
            return Reply(AssignmentState.MISSING, cause=cause)
        wait = min(2 * wait, _LONGEST_WAIT)


def said_by(conversation: Conversation, login: str, head: str) -> Said:
    """A reply in a thread comes wrapped in a review without text, which is no review of the head."""

    def is_theirs(one: Remark) -> bool:
        return one.is_by(login) and not is_ours(one)

    inline = [one for one in conversation.inline if is_theirs(one) and one.commit == head and not one.in_reply_to_id]
    reviews = [one for one in conversation.reviews if is_theirs(one) and one.commit == head]
    remarks = [one for one in conversation.remarks if is_theirs(one) and _names(one.body, head)]
    return Said([one for one in reviews if one.state in _VOTES or one.body.strip()], inline, remarks)


def reply_of(said: Said) -> Reply | None:
    """None until they have answered. A bot's walkthrough or note of progress is no answer."""
    notices = [(one, notice(one.body)) for one in [*said.remarks, *said.reviews] if one.by_bot]
    answers = [one for one in said.reviews if not one.by_bot or notice(one.body) not in ("waiting", "failed")]
    remarks = [one for one in said.remarks if _is_answer(one)]
    raw = json.dumps([one.model_dump(mode="json") for one in [*said.reviews, *said.inline, *said.remarks]], indent=1)
    if not (answers or remarks or said.inline):
        failed = [one for one, kind in notices if kind == "failed"]
        excuse = failed and observed(failed[-1].body)
        said_so = f": {shorten(excuse.detail or excuse.title, 300)}" if excuse else "."
        return Reply(AssignmentState.FAILED, raw, cause=f"It says that it did not review{said_so}") if failed else None
    observations = [seen for one in said.inline if (seen := placed(one))]
    vote = next((_VOTES[one.state] for one in reversed(answers) if one.state in _VOTES), None)
    texts = [(one, seen) for one in [*answers, *remarks] if (seen := observed(one.body))]
    if vote is not Vote.MERGE:
        observations += [seen for one, seen in texts if _claims_something(one, said)]
    if vote is Vote.REVISE and not any(seen.severity.serious for seen in observations):
        lead = texts[-1][1] if texts else Observation(title="Requests changes on GitHub")
        observations = [
            *(seen for seen in observations if seen is not lead),
            lead.model_copy(update={"severity": Severity.MAJOR}),
        ]
    numbered = [seen.model_copy(update={"index": at}) for at, seen in enumerate(observations)]
    summary = shorten(texts[-1][1].title, 500) if texts else ""
    return Reply(AssignmentState.REPORTED, raw, Report(format="forge", vote=vote, summary=summary, findings=numbered))


def placed(comment: InlineComment) -> Observation | None:
    """A comment on a deleted line has no line in the head, and is about its file."""
    seen, last = observed(comment.body), comment.last_line if comment.side != "LEFT" else None
    first = last and min(comment.first_line or last, last)
    place = {"path": comment.path, "line": first, "end_line": last if last != first else None}
    return seen and seen.model_copy(update=place)


def _look(pull: PullAddress, job: Job, login: str) -> Reply | None:
    key = (job.config.github.api, *pull, job.packet.head)
    with _reading:
        for old in [old for old, (at, _) in _latest.items() if time.monotonic() - at > _FRESH]:
            del _latest[old]
        github = GitHub(job.config.github, pull.slug)
        conversation = _latest.setdefault(key, (time.monotonic(), Conversation(github, pull.number)))[1]
        reply = reply_of(said_by(conversation, login, job.packet.head))
        if not (reply and reply.report):
            return reply
        own = [prior for prior in job.packet.prior_findings if job.reviewer.name in prior.raised_by]
        audit = [answer for prior in own if (answer := _answer(conversation, login, reply.report, prior))]
    return Reply(reply.state, reply.raw, reply.report.model_copy(update={"audit": audit}))


def _answer(conversation: Conversation, login: str, report: Report, prior: FindingBrief) -> AuditAnswer | None:
    """Silence is not acceptance, and neither is a thread that the author resolved."""
    if report.vote is Vote.MERGE:
        return AuditAnswer(finding=prior.id, accepted=True, note="Approved this head on GitHub.")
    in_file = [
        one for one in conversation.inline if one.is_by(login) and one.path == prior.path and not one.in_reply_to_id
    ]
    threads = [one for one in in_file if (seen := observed(one.body)) and seen.title == prior.title] or in_file
    resolvers = {conversation.threads[one.id].resolver if conversation.is_resolved(one) else "" for one in threads}
    if {name.lower().removesuffix("[bot]") for name in resolvers} == {login.lower().removesuffix("[bot]")}:
        return AuditAnswer(finding=prior.id, accepted=True, note="Resolved its own thread on GitHub.")
    return None


def _is_answer(remark: Remark) -> bool:
    return notice(remark.body) == "clean" if remark.by_bot else notice(remark.body) != "waiting"


def _claims_something(summary: Remark, said: Said) -> bool:
    """A bot's summary only introduces its inline comments. Where it made none, it has to say that all is well."""
    if summary.by_bot:
        return not (said.inline or says_clean(summary.body, by_bot=True))
    return len(summary.body) >= _LONGEST_ALL_CLEAR or not says_clean(summary.body, by_bot=False)


def _names(body: str, head: str) -> bool:
    """In `from A to B` the last one named is the one reviewed."""
    return any(head.startswith(word) for word in _COMMIT.findall(body)[-1:])
