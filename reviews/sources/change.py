"""A change, ready to be reviewed, whichever way it came."""

from dataclasses import dataclass, field

from reviews.errors import Refusal, TooLarge
from reviews.rules.changes.diff import render_diff, whole_file
from reviews.rules.deciding.locating import Files
from reviews.rules.limits import Limits
from reviews.rules.record.packet import Comment, Commit
from reviews.rules.text import clean, digest, split_lines
from reviews.rules.vocabulary import ArtifactKind, CiState
from reviews.sources.git import Git


@dataclass(frozen=True)
class Change:
    kind: ArtifactKind
    name: str  # of its artifact: a branch, a pull request's number, a document's path
    head: str
    diff: str
    base: str = ""
    target: str = ""  # the tip of what it is to be merged into, of which the base is an ancestor
    git: Git | None = None
    commits: list[Commit] = field(default_factory=list)
    documents: dict[str, str] = field(default_factory=dict)
    title: str = ""
    description: str = ""
    url: str = ""
    authors: list[str] = field(default_factory=list)  # the one to show comes first
    author_family: str = ""
    tickets: list[int] = field(default_factory=list)  # those that a forge has found its description to claim
    unread_tickets: list[str] = field(default_factory=list)  # for each claimed one that could not be read, why
    review_bots: list[str] = field(default_factory=list)  # the logins of those that the forge started on this head
    warnings: list[str] = field(default_factory=list)  # for the verdict, such as files that were left out
    labels: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    ci: CiState = CiState.NONE
    behind: int = 0
    from_fork: bool = False
    tip: str = ""  # of the local branch, which may be ahead of the head
    named_base: str = ""  # the branch or commit that was asked for as the base, to be asked for again
    base_is_guess: bool = False  # a commit's parent, taken for want of a named base


def diff_change(diff: str, limits: Limits) -> Change:
    """A bare diff. Its digest is its head, and a ticket's successive diffs are one artifact."""
    diff = _within(diff, limits)
    return Change(ArtifactKind.DIFF, "diff", head_of_text(diff), diff)


def document_change(name: str, text: str, limits: Limits) -> Change:
    text = _within(text, limits).replace("\r\n", "\n")
    if not text.strip():
        raise Refusal("empty_diff", f"The document {name} is empty.")
    diff = render_diff([whole_file(name, text)])
    title = text.strip().split("\n", 1)[0].lstrip("# ")
    return Change(ArtifactKind.DOCUMENT, name, head_of_text(text), diff, documents={name: text}, title=title)


def files_at(git: Git, commit: str) -> Files:
    def lines(path: str) -> list[str] | None:
        data = git.read_files(commit, [path]).get(path)
        return None if data is None else split_lines(data.decode(errors="replace"))

    return Files(lambda: git.list_files(commit), lines, True)


def head_of_text(text: str) -> str:
    return digest(clean(text).replace("\r\n", "\n"))


def _within(text: str, limits: Limits) -> str:
    if len(text) > limits.diff_bytes or len(text.encode(errors="replace")) > limits.diff_bytes:
        raise TooLarge("The change's size in bytes", "diff_bytes", limits.diff_bytes)
    return clean(text)
