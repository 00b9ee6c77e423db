"""What people have said on a pull request, and which of it still waits for an answer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviews.forges.commands.syntax import is_only_commands
from reviews.forges.conversation import Conversation, is_ours
from reviews.forges.remote import Remote
from reviews.forges.shapes import Remark, Review
from reviews.rules.record.packet import Comment

_FOLLOW_UP = re.compile(
    r"\b(?:follow[- ]?up|tracked|tracking|filed|opened|moved|deferred|ticket)\b[^\n#]{0,60}?(?<![\w/])#(\d{1,9})\b",
    re.IGNORECASE,
)
# Only a text that is nothing but these asks for nothing. Anything else may be an objection.
_PLEASANTRIES = re.compile(
    r"(?:(?:lgtm|looks (?:good|great|fine)(?: to me)?|(?:many )?thanks?(?: you)?(?: a lot)?(?: for (?:this|the \w+))?|"
    r"(?:nice|great|good)(?: work| job| catch)?|ship it|approved?|\+1|:\+1:|:tada:|:rocket:|👍|🎉|🚀|❤️|✅|@[\w-]+)"
    r"[\s.,!]*+)*+",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"/(?:retest|rerun|test|rebase|review|lgtm|approve|assign|cc|ok-to-test)(?: [\w@/-]+){0,2}")


def human_comments(conversation: Conversation, author: str) -> list[Comment]:
    """The author's own words are never open."""
    return [*_in_threads(conversation, author), *_outside_threads(conversation, author)]


def _in_threads(conversation: Conversation, author: str) -> Iterator[Comment]:
    replies = defaultdict(list)
    for comment in conversation.inline:
        replies[comment.in_reply_to_id].append(comment)
    for one in filter(_is_human, conversation.inline):
        settled = bool(one.in_reply_to_id) or one.author == author or conversation.is_resolved(one)
        follow_up = None if settled else _follow_up(conversation.remote, replies[one.id])
        place = {"path": one.path, "line": one.last_line, "commit": one.commit}
        yield _comment("c", one, resolved=settled, follow_up=follow_up, **place)


def _outside_threads(conversation: Conversation, author: str) -> Iterator[Comment]:
    """A forge cannot mark these as resolved, so each is open until its writer approves."""
    approvals = [one for one in conversation.reviews if one.state == "APPROVED"]
    written: list[Remark] = [*conversation.reviews, *conversation.remarks]
    for one in written:
        if not (_is_human(one) and (text := one.body.strip())):
            continue
        state, commit = (one.state, one.commit) if isinstance(one, Review) else ("", "")
        asks_nothing = state != "CHANGES_REQUESTED" and (
            _PLEASANTRIES.fullmatch(text) or _COMMAND.fullmatch(text) or is_only_commands(text)
        )
        approved_since = any(later.author == one.author and _is_after(later, one) for later in approvals)
        settled = bool(one.author == author or state in ("APPROVED", "DISMISSED") or asks_nothing or approved_since)
        answers = [later for later in conversation.remarks if _answers(later, one)]
        follow_up = None if settled or state == "CHANGES_REQUESTED" else _follow_up(conversation.remote, answers)
        yield _comment("r" if state else "m", one, resolved=settled, follow_up=follow_up, commit=commit)


def _is_after(later: Remark, earlier: Remark) -> bool:
    """Times are in whole seconds. Within one, only ids of the same kind give the order."""
    if later.at == earlier.at:
        return type(later) is type(earlier) and later.id > earlier.id
    return bool(later.at and earlier.at and later.at > earlier.at)


def _answers(reply: Remark, one: Remark) -> bool:
    """Outside a thread, a reply shows whom it answers by naming or quoting them."""
    names = re.search(rf"@{re.escape(one.author)}(?![\w-])", reply.body, re.IGNORECASE)
    quotes = f"> {one.body.strip().splitlines()[0]}" in reply.body
    return bool(names or quotes) and not is_ours(reply) and _is_after(reply, one)


def _is_human(remark: Remark) -> bool:
    return not (remark.by_bot or is_ours(remark))


def _comment(letter: str, remark: Remark, **more: object) -> Comment:
    return Comment.model_validate({"id": f"{letter}{remark.id}", "author": remark.author, "body": remark.body} | more)


def _follow_up(remote: Remote, replies: Sequence[Remark]) -> int | None:
    named = [int(number) for reply in replies for number in _FOLLOW_UP.findall(reply.body)]
    issue = remote.issue(named[-1]) if named else None
    return issue.number if issue and not issue.pull_request else None
