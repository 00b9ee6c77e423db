"""What the shared code needs of one repository on a forge. A forge's folder implements it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

from reviews.config import ForgeSettings
from reviews.forges.shapes import Account, InlineComment, Issue, Pull, Remark, Review, Thread
from reviews.rules.vocabulary import CiState

Event = Literal["APPROVE", "REQUEST_CHANGES", "COMMENT"]
_WORST_FIRST = (CiState.FAILING, CiState.PENDING, CiState.UNKNOWN, CiState.PASSING)


class Anchored(NamedTuple):
    """An inline comment to post, on lines of the head."""

    path: str
    first_line: int
    last_line: int
    body: str


def is_own_status(context: str, settings: ForgeSettings) -> bool:
    return f"{context.lower()}/".startswith(f"{settings.status_context.lower()}/")


def worst_ci(states: Iterable[CiState]) -> CiState:
    return min(states, key=_WORST_FIRST.index, default=CiState.NONE)


class Remote(Protocol):
    """For one thread. Nothing is retried: a call raises `Unavailable` if it may work later, else `ForgeError`."""

    name: str  # of the forge, as people write it
    slug: str  # owner/name
    git_permission: str  # what to give a token that git is refused with, around `{level}`
    resolves_threads: bool

    @property
    def settings(self) -> ForgeSettings: ...

    @property
    def login(self) -> str:
        """The account that the ledger writes as."""

    def lacks_credentials(self) -> str:
        """What this process lacks, without asking the forge. Empty if nothing."""

    def git_credentials(self) -> str:
        """`user:password` for its git server."""

    # Reading.

    def full_name(self) -> str:
        """The slug as the forge spells it today."""

    def check_reading(self) -> None:
        """Try each kind of reading that needs a permission of its own."""

    def pull(self, number: int) -> Pull: ...

    def recent_pulls(self, state: Literal["all", "closed"]) -> Iterator[Pull]:
        """The most recently updated first."""

    def pull_based_on(self, branch: str) -> int | None: ...

    def pull_merged_as(self, commit: str) -> Pull | None:
        """The merged pull request that made this commit of its base."""

    def account(self, login: str) -> Account | None: ...

    def issue(self, number: int) -> Issue | None: ...

    def own_issues(self, since: datetime) -> Iterator[Issue]: ...

    def remarks(self, number: int) -> list[Remark]: ...

    def reviews(self, number: int) -> list[Review]:
        """Without drafts."""

    def inline_comments(self, number: int) -> list[InlineComment]: ...

    def threads(self, number: int) -> dict[int, Thread]:
        """By the id of each thread's first comment."""

    def ci_state(self, head: str) -> CiState:
        """Without the ledger's own status."""

    def branch_tip(self, branch: str) -> str | None: ...

    # Writing.

    def set_status(self, head: str, context: str, state: str, text: str, page: str) -> None: ...

    def post_review(self, number: int, head: str, event: Event, body: str, comments: list[Anchored]) -> Review: ...

    def post_remark(self, number: int, body: str) -> Remark: ...

    def edit(self, number: int, written: Remark, body: str) -> None:
        """A remark, or the text of a review."""

    def dismiss(self, number: int, review: Remark, cause: str) -> None: ...

    def resolve(self, thread: Thread) -> None:
        """Only where `resolves_threads`."""

    def file_issue(self, title: str, body: str) -> Issue: ...

    def merge(self, number: int, head: str) -> None:
        """Only if its head is still `head`."""

    def close(self, number: int) -> None: ...

    def delete_branch(self, branch: str) -> None: ...
