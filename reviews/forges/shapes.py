"""The parts of a forge's answers that the ledger reads, under the names that GitHub gives them."""

from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field, ValidationError

from reviews.forges.errors import ForgeError
from reviews.rules.text import clean
from reviews.rules.values import Value, explain

Text = Annotated[str, BeforeValidator(lambda text: clean(text).replace("\r\n", "\n") if isinstance(text, str) else "")]
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Shape = TypeVar("Shape", bound=Value)


def read_shape(shape: type[Shape], data: Any, forge: str) -> Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        message = f"The answer is not {forge}'s ({explain(error)}). Check the address under [{forge.lower()}]."
        raise ForgeError("github_answer", message) from None


def _at(*path: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


def bot_name(login: str) -> str:
    """Without its suffix. Copilot is asked and comments under one login, and reviews under another."""
    name = login.lower().removesuffix("[bot]")
    return "copilot" if name == "copilot-pull-request-reviewer" else name


class Authored(Value):
    author: str = _at("user", "login", default="ghost")  # GitHub's name for a deleted account
    author_id: int | None = _at("user", "id", default=None)
    author_type: str = _at("user", "type", default="User")
    body: Text = ""
    html_url: str = ""

    @property
    def by_bot(self) -> bool:
        return self.author_type == "Bot"

    def is_by(self, login: str) -> bool:
        """`name[bot]` and the person `name` are two accounts, but people write a bot's name without its suffix."""
        return bot_name(self.author) == bot_name(login) if self.by_bot else self.author.lower() == login.lower()


class Account(Value):
    id: int = 0
    login: str
    type: str = "User"


class Label(Value):
    name: Text


class Pull(Authored):
    number: int
    title: Text = ""
    state: str
    draft: bool = False
    labels: list[Label] = []
    requested_reviewers: list[Account] = []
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
    created_at: datetime | None = None
    pull_request: dict[str, Any] | None = None


class Remark(Authored):
    """A comment on an issue, or in a pull request's conversation."""

    id: int
    at: datetime | None = Field(None, validation_alias=AliasChoices("created_at", "submitted_at"))
    updated_at: datetime | None = None
    app: str = _at("performed_via_github_app", "slug", default="")  # a program that wrote it in its author's name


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
    id: str = ""
    resolved: bool
    resolver: str = ""
