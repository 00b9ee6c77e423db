"""What has been said on a pull request."""

import re
from collections import defaultdict
from functools import cached_property

from reviews.forges.github.remote.client import GitHub
from reviews.forges.github.remote.pulls import find_issue
from reviews.forges.github.remote.shapes import InlineComment, Pull, Remark, Review, Thread, read
from reviews.rules.record.packet import Comment

_MARKER = "<!-- review-ledger "
_FOLLOW_UP = re.compile(
    r"\b(?:follow[- ]?up|tracked|tracking|filed|opened|moved|deferred|ticket)\b[^\n#]{0,60}?(?<![\w/])#(\d{1,9})\b",
    re.IGNORECASE,
)
_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved resolvedBy { login } comments(first: 1) { nodes { fullDatabaseId } } }
  } } }
}"""


class Conversation:
    """Each list is asked for once, when it is first needed. A `pull` saves asking for those that it counts as empty."""

    def __init__(self, github: GitHub, number: int, pull: Pull | None = None) -> None:
        self.github, self.number, self._pull = github, number, pull

    @cached_property
    def remarks(self) -> list[Remark]:
        if self._pull and self._pull.comments == 0:
            return []
        return [read(Remark, one) for one in self.github.each(f"issues/{self.number}/comments")]

    @cached_property
    def reviews(self) -> list[Review]:
        listed = [read(Review, one) for one in self.github.each(f"pulls/{self.number}/reviews")]
        return [review for review in listed if review.state != "PENDING"]

    @cached_property
    def inline(self) -> list[InlineComment]:
        if self._pull and self._pull.review_comments == 0:
            return []
        return [read(InlineComment, one) for one in self.github.each(f"pulls/{self.number}/comments")]

    @cached_property
    def threads(self) -> dict[int, Thread]:
        """By the id of each thread's first comment. REST does not say whether a thread is resolved."""
        threads, after = {}, None
        while True:
            page = self.github.graphql(_THREADS, number=self.number, after=after)["pullRequest"]["reviewThreads"]
            for node in page["nodes"]:
                for first in node["comments"]["nodes"]:
                    threads[int(first["fullDatabaseId"])] = read(Thread, node)
            if not page["pageInfo"]["hasNextPage"]:
                return threads
            after = page["pageInfo"]["endCursor"]

    def is_resolved(self, comment: InlineComment) -> bool:
        return comment.id in self.threads and self.threads[comment.id].resolved


def human_comments(conversation: Conversation, author: str) -> list[Comment]:
    """Only another person's thread or request for changes waits to be settled; GitHub cannot resolve anything else."""
    replies = defaultdict(list)
    for comment in conversation.inline:
        replies[comment.in_reply_to_id].append(comment)
    comments = []
    for one in filter(_is_human, conversation.inline):
        settled = bool(one.in_reply_to_id) or one.author == author or conversation.is_resolved(one)
        follow_up = None if settled else _follow_up(conversation.github, replies[one.id])
        place = {"path": one.path, "line": one.last_line, "commit": one.commit}
        comments.append(_comment("c", one, resolved=settled, follow_up=follow_up, **place))
    last_word = {one.author: one for one in conversation.reviews if one.state != "COMMENTED"}
    for review in filter(_is_human, conversation.reviews):
        stands = review.state == "CHANGES_REQUESTED" and last_word[review.author] is review
        if review.body.strip():
            comments.append(_comment("r", review, resolved=not stands, commit=review.commit))
    return comments + [_comment("m", one, resolved=True) for one in filter(_is_human, conversation.remarks)]


def _is_human(remark: Remark) -> bool:
    return not (remark.by_bot or is_ours(remark))


def is_ours(remark: Remark) -> bool:
    """Under a personal token the ledger writes as a person, so its marker is what tells."""
    return remark.body.rstrip().rpartition("\n")[2].startswith(_MARKER)


def _comment(letter: str, remark: Remark, **more: object) -> Comment:
    return Comment.model_validate({"id": f"{letter}{remark.id}", "author": remark.author, "body": remark.body} | more)


def _follow_up(github: GitHub, replies: list[InlineComment]) -> int | None:
    named = [int(number) for reply in replies for number in _FOLLOW_UP.findall(reply.body)]
    issue = find_issue(github, named[-1]) if named else None
    return issue.number if issue and not issue.pull_request else None
