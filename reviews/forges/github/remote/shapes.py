"""The parts of GitHub's answers that the ledger reads."""

from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field, ValidationError

from reviews.forges.github.remote.errors import GitHubError
from reviews.rules.text import clean
from reviews.rules.values import Value, explain

Text = Annotated[str, BeforeValidator(lambda text: clean(text).replace("\r\n", "\n") if isinstance(text, str) else "")]
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Shape = TypeVar("Shape", bound=Value)


def _at(*path: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class Authored(Value):
    author: str = _at("user", "login", default="ghost")  # GitHub's name for a deleted account
    author_type: str = _at("user", "type", default="User")
    body: Text = ""
    html_url: str = ""

    @property
    def by_bot(self) -> bool:
        return self.author_type == "Bot"

    def is_by(self, login: str) -> bool:
        """`name[bot]` and the person `name` are two accounts, but people write a bot's name without its suffix."""
        return self.author.lower() in (login.lower(), f"{login.lower()}[bot]")


class Label(Value):
    name: Text


class Pull(Authored):
    number: int
    title: Text = ""
    state: str
    draft: bool = False
    labels: list[Label] = []
    head_sha: Sha = _at("head", "sha")
    branch: str = _at("head", "ref")
    head_repository: int | None = _at("head", "repo", "id", default=None)  # None once a fork is deleted
    base_sha: Sha = _at("base", "sha")
    base_branch: str = _at("base", "ref")
    base_repository: int = _at("base", "repo", "id")
    default_branch: str = _at("base", "repo", "default_branch")
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None
    merged_at: datetime | None = None
    merge_commit_sha: str | None = None
    # A list of pull requests lacks the rest.
    merger: str = _at("merged_by", "login", default="")
    mergeable_state: str = "unknown"
    comments: int | None = None
    review_comments: int | None = None

    @property
    def from_fork(self) -> bool:
        return self.head_repository != self.base_repository

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def outline(self) -> str:
        """All that decides whether it needs a round."""
        return f"{self.head_sha} {self.base_branch} {self.state}" + (" draft" if self.draft else "")


class Issue(Authored):
    number: int
    title: Text = ""
    comments: int = 0
    pull_request: dict[str, Any] | None = None


class Remark(Authored):
    """A comment on an issue, or in a pull request's conversation."""

    id: int
    at: datetime | None = Field(None, validation_alias=AliasChoices("created_at", "submitted_at"))


class Review(Remark):
    state: str
    commit: Text = _at("commit_id", default="")


class InlineComment(Remark):
    path: Text
    commit: Text = _at("original_commit_id", default="")  # `commit_id` moves on with the head
    first_line: int | None = _at("original_start_line", default=None)
    last_line: int | None = _at("original_line", default=None)
    side: Text = "RIGHT"
    in_reply_to_id: int | None = None


class Thread(Value):
    resolved: bool = _at("isResolved")
    resolver: str = _at("resolvedBy", "login", default="")


def read(shape: type[Shape], data: Any) -> Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        message = f"The answer is not GitHub's ({explain(error)}). Check `url` and `api_url` under [github]."
        raise GitHubError("github_answer", message) from None
