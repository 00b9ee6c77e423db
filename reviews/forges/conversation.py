"""What has been said on a pull request or an issue."""

from functools import cached_property

from reviews.forges.remote import Remote
from reviews.forges.shapes import InlineComment, Pull, Remark, Review, Thread

_MARKER = "<!-- review-ledger "


class Conversation:
    """Each list is asked for once, when it is first needed. A `pull` saves asking for those that it counts as empty."""

    def __init__(self, remote: Remote, number: int, pull: Pull | None = None) -> None:
        self.remote, self.number, self.pull = remote, number, pull

    @cached_property
    def remarks(self) -> list[Remark]:
        return [] if self.pull and self.pull.comments == 0 else self.remote.remarks(self.number)

    @cached_property
    def reviews(self) -> list[Review]:
        return self.remote.reviews(self.number)

    @cached_property
    def inline(self) -> list[InlineComment]:
        return [] if self.pull and self.pull.review_comments == 0 else self.remote.inline_comments(self.number)

    @cached_property
    def threads(self) -> dict[int, Thread]:
        return self.remote.threads(self.number)

    def is_resolved(self, comment: InlineComment) -> bool:
        return comment.id in self.threads and self.threads[comment.id].resolved


def is_ours(remark: Remark) -> bool:
    """Under a personal token the ledger writes as a person, so its marker is what tells."""
    return remark.body.rstrip().rpartition("\n")[2].startswith(_MARKER)
