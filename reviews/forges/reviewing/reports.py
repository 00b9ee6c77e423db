"""A review bot or person on the pull request. What they wrote on the round's head is their report."""

import json
import re
from dataclasses import dataclass

from reviews.forges.conversation import Conversation, is_ours
from reviews.forges.reviewing.comments import notice, observed, says_clean
from reviews.forges.reviewing.sections import findings_in, listed_severities
from reviews.forges.shapes import InlineComment, Pull, Remark, Review, bot_name
from reviews.reviewers.job import Reply
from reviews.rules.record.packet import FindingBrief
from reviews.rules.record.report import AuditAnswer, Observation, Report
from reviews.rules.text import shorten
from reviews.rules.vocabulary import AssignmentState, Severity, Vote

_LONGEST_ALL_CLEAR = 80  # a person who writes more has something to say
_VOTES = {"APPROVED": Vote.MERGE, "CHANGES_REQUESTED": Vote.REVISE}
_COMMIT = re.compile(r"\b[0-9a-f]{7,64}\b")
_RANGE = re.compile(r"\bbetween `?[0-9a-f]{7,64}`? and `?([0-9a-f]{7,64})\b")
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_RECENT_REVIEW = re.compile(r"<!-- recent_review_start -->.*?(?:<!-- recent_review_end -->|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Said:
    """What one account wrote on one head."""

    reviews: list[Review]
    inline: list[InlineComment]
    remarks: list[Remark]


def bots_at_work(conversation: Conversation, pull: Pull) -> list[str]:
    """The review bots that have been asked to review the head, have begun to, or have done so."""
    head = pull.head_sha
    placed: list[Review | InlineComment] = [*conversation.reviews, *conversation.inline]
    written: list[Remark] = [one for one in placed if one.commit == head and one.body.strip()]
    written += [one for one in _about(conversation.remarks, head) if notice(one.body)]
    logins = [one.author for one in written if one.by_bot and not is_ours(one)]
    logins += [asked.login for asked in pull.requested_reviewers if asked.type == "Bot"]
    return sorted({f"{bot_name(login)}[bot]" for login in logins})


def said_by(conversation: Conversation, login: str, head: str) -> Said:
    """A reply in a thread comes wrapped in a review without text, which is no review of the head."""

    def is_theirs(one: Remark) -> bool:
        return one.is_by(login) and not is_ours(one)

    inline = [one for one in conversation.inline if is_theirs(one) and one.commit == head and not one.in_reply_to_id]
    reviews = [one for one in conversation.reviews if is_theirs(one) and one.commit == head]
    remarks = _about([one for one in conversation.remarks if is_theirs(one)], head)
    return Said([one for one in reviews if one.state in _VOTES or one.body.strip()], inline, remarks)


def reply_of(said: Said) -> Reply | None:
    """None until they have answered. A bot's walkthrough or note of progress is no answer."""
    notices = [(one, notice(one.body)) for one in [*said.remarks, *said.reviews] if one.by_bot]
    answers = [one for one in said.reviews if not _is_excuse(one)]
    remarks = [one for one in said.remarks if _is_answer(one)]
    raw = json.dumps([one.model_dump(mode="json") for one in [*said.reviews, *said.inline, *said.remarks]], indent=1)
    if not (answers or remarks or said.inline):
        failed = [one for one, kind in notices if kind == "failed"]
        excuse = failed and observed(failed[-1].body)
        said_so = f": {shorten(excuse.detail or excuse.title, 300)}" if excuse else "."
        return Reply(AssignmentState.FAILED, raw, cause=f"It says that it did not review{said_so}") if failed else None
    bodies = [one.body for one in answers if one.by_bot]
    grades = {id: severity for body in bodies for id, severity in listed_severities(body).items()}
    observations = [_graded(seen, grades.get(one.id)) for one in said.inline if (seen := placed(one))]
    observations += [seen for body in bodies for seen in findings_in(body)]
    vote = next((_VOTES[one.state] for one in reversed(answers) if one.state in _VOTES), None)
    texts = [(one, seen) for one in [*answers, *remarks] if (seen := observed(one.body, by_bot=one.by_bot))]
    if vote is not Vote.MERGE:
        observations += [seen for one, seen in texts if _claims_something(one, said)]
    if vote is Vote.REVISE and not any(seen.severity.serious for seen in observations):
        lead = texts[-1][1] if texts else Observation(title="Requests changes on the pull request")
        observations = [
            *(seen for seen in observations if seen is not lead),
            lead.model_copy(update={"severity": Severity.MAJOR, "severity_unknown": False}),
        ]
    numbered = [seen.model_copy(update={"index": at}) for at, seen in enumerate(observations)]
    summary = shorten(texts[-1][1].title, 500) if texts else ""
    return Reply(AssignmentState.REPORTED, raw, Report(format="forge", vote=vote, summary=summary, findings=numbered))


def placed(comment: InlineComment) -> Observation | None:
    """A comment on a deleted line has no line in the head, and is about its file."""
    seen, last = observed(comment.body, by_bot=comment.by_bot), comment.last_line if comment.side != "LEFT" else None
    first = last and min(comment.first_line or last, last)
    place = {"path": comment.path, "line": first, "end_line": last if last != first else None}
    return seen and seen.model_copy(update=place)


def audit_answer(conversation: Conversation, login: str, report: Report, prior: FindingBrief) -> AuditAnswer | None:
    """Silence is not acceptance, and neither is a thread that the author resolved."""
    if report.vote is Vote.MERGE:
        return AuditAnswer(finding=prior.id, accepted=True, note=f"Approved this head on {conversation.remote.name}.")
    in_file = [
        one for one in conversation.inline if one.is_by(login) and one.path == prior.path and not one.in_reply_to_id
    ]
    threads = [one for one in in_file if (seen := observed(one.body)) and seen.title == prior.title] or in_file
    resolvers = {conversation.threads[one.id].resolver if conversation.is_resolved(one) else "" for one in threads}
    if set(map(bot_name, resolvers)) == {bot_name(login)}:
        return AuditAnswer(
            finding=prior.id, accepted=True, note=f"Resolved its own thread on {conversation.remote.name}."
        )
    return None


def _is_excuse(review: Review) -> bool:
    return review.by_bot and notice(review.body) in ("waiting", "failed") and not findings_in(review.body)


def _is_answer(remark: Remark) -> bool:
    return notice(remark.body) == "clean" if remark.by_bot else notice(remark.body) != "waiting"


def _claims_something(summary: Remark, said: Said) -> bool:
    """A bot's summary only introduces its findings. Where it has none, it has to say that all is well."""
    if summary.by_bot:
        return not (said.inline or findings_in(summary.body) or says_clean(summary.body, by_bot=True))
    return len(summary.body) >= _LONGEST_ALL_CLEAR or not says_clean(summary.body, by_bot=False)


def _graded(seen: Observation, severity: Severity | None) -> Observation:
    known = {"severity": severity, "severity_unknown": False}
    return seen.model_copy(update=known) if severity and seen.severity_unknown else seen


def _about(remarks: list[Remark], head: str) -> list[Remark]:
    """Each cut to its part on this head. CodeRabbit edits one comment, where its last clean pass outlives a push."""
    found = []
    for remark in remarks:
        parts = [*_RECENT_REVIEW.findall(remark.body), _RECENT_REVIEW.sub("", remark.body)]
        found += [remark.model_copy(update={"body": part}) for part in parts if _names(part, head)][:1]
    return found


def _names(body: str, head: str) -> bool:
    """In `from A to B` the last one named is the one reviewed. What is hidden counts only if nothing else does."""
    text = _UUID.sub("", body)
    named = _RANGE.findall(text)[:1] or _COMMIT.findall(_HIDDEN.sub("", text)) or _COMMIT.findall(text)
    return any(head.startswith(word) for word in named[-1:])
