"""From the body of a request to a change. A request names no path, command or URL of the server."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Self

from pydantic import Field, model_validator

from reviews.access import Access, Actor, require
from reviews.actions.forge import forge
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import Request
from reviews.api.http.inputs import Input, Name, Prose, TicketName
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.models import Artifact, Repository, Round
from reviews.policies import named_policy
from reviews.queries.lookup import find_repository, ticket_number
from reviews.queries.rounds.checkouts import required_git
from reviews.rules.changes.criteria import read_criteria_file
from reviews.rules.limits import Limits
from reviews.rules.vocabulary import ArtifactKind, Surface
from reviews.sources.change import Change, diff_change, document_change
from reviews.sources.checkout import Checkout, local_change

Criteria = list[Prose] | Prose
_SOURCES = ("head", "pull_request", "diff", "document")


class Document(Input):
    name: str = Field(max_length=255, pattern=r"^[^/\\\x00-\x1f]+(/[^/\\\x00-\x1f]+)*$", description="Only a label.")
    text: str


class RoundRequest(Input):
    """Give exactly one of `head`, `pull_request`, `diff` and `document`."""

    limit_setting = "diff_bytes"

    repository: Name
    ticket: TicketName | None = Field(None, description="A number or a key, created if need be. By default, its last.")
    policy: Name | None = Field(None, description="A policy's name. By default, the repository's.")
    criteria: Criteria | None = Field(None, description="A list, or a text with a list or one criterion a line.")
    handback: Prose = Field("", description="The author's account of the work, which reviewers are given as a claim.")
    threshold: int | None = Field(None, ge=1, le=10, strict=True, description="A scoring policy's, for this round.")
    base: Name | None = Field(None, description="A commit or branch. By default, the default branch.")
    head: Name | None = Field(None, description="A commit or branch of the repository's folder on the server.")
    pull_request: int | None = Field(
        None, ge=1, le=999_999_999, strict=True, description="Its number on GitHub, never an address."
    )
    diff: str | None = Field(None, description="A unified diff.")
    document: Document | str | None = None
    surface: Surface | None = Field(None, description="By default, `specs` for a document and else `review`.")
    title: Name | None = None
    description: Prose | None = Field(None, description="The author's words, which reviewers are given as a claim.")
    author: Name | None = Field(None, description="Of a diff or a document. By default, the caller.")
    author_family: Name | None = Field(None, description="The model family that wrote the change.")
    labels: list[Name] = Field([], max_length=100)
    again: bool = Field(False, description="Run a new round even if nothing has changed.")
    confirm_ci: Prose = Field("", description="A person's reason for letting CI pass.")
    waive_size: Prose = Field("", description="A lead's reason for reviewing too many files.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(getattr(self, source) is not None for source in _SOURCES) != 1:
            raise ValueError(f"give exactly one of {', '.join(_SOURCES)}")
        if self.base and not self.head:
            raise ValueError("base: it goes with a head")
        if self.pull_request and (told := self.model_fields_set & {"title", "description", "author", "labels"}):
            raise ValueError(f"{min(told)}: a pull request has its own")
        return self


def read_request(actor: Actor, body: RoundRequest) -> Callable[[], Round]:
    """Does all the reading, so that what it gives back can open the round inside a transaction."""
    repository = find_repository(actor, body.repository)
    require(actor, repository, Access.REVIEWER)
    request = Request(
        ticket=body.ticket,
        surface=body.surface or (Surface.REVIEW if body.document is None else Surface.SPECS),
        policy=named_policy(body.policy) if body.policy else None,
        criteria=criteria_of(body.criteria),
        spec=body.criteria if isinstance(body.criteria, str) else "",
        handback=body.handback,
        threshold=body.threshold,
        again=body.again,
        confirm_ci=body.confirm_ci,
        waive_size=body.waive_size,
    )
    if body.pull_request:
        return forge().prepare(actor, repository, body.pull_request, request, body.author_family or "")
    change = _change(repository, body, request.surface, load_config().limits)
    said = replace(
        change,
        title=body.title or change.title,
        description=change.description if body.description is None else body.description,
        authors=change.authors or ([body.author, actor.name] if body.author else []),
        author_family=body.author_family or change.author_family,
        labels=[*change.labels, *body.labels],
    )
    return partial(open_round, actor, repository, said, request)


def criteria_of(given: list[str] | str | None) -> list[str] | None:
    if not isinstance(given, str):
        return given and [text.strip() for text in given if text.strip()]
    criteria = read_criteria_file(given)
    if given.strip() and not criteria:
        raise Refusal("no_criteria", "criteria: the text holds none. Write them as a list.")
    return criteria


def _change(repository: Repository, body: RoundRequest, surface: Surface, limits: Limits) -> Change:
    if body.diff is not None:
        return diff_change(body.diff, limits)
    if isinstance(body.document, Document):
        return document_change(body.document.name, body.document.text, limits)
    if body.document is not None:
        return document_change(_document_name(repository, body.ticket, surface), body.document, limits)
    git = required_git(repository)
    return local_change(Checkout(git.path, git, None), limits, base=body.base, head=body.head)


def _document_name(repository: Repository, ticket: int | str | None, surface: Surface) -> str:
    """A text without a name is the next version of its seat's document."""
    if ticket is None:
        raise Refusal("invalid_request", "ticket: a document without a name needs one.")
    number = ticket_number(repository, ticket) or 0
    seat = {"seat__ticket__repository": repository, "seat__ticket__number": number, "seat__surface": surface}
    last = Artifact.objects.filter(kind=ArtifactKind.DOCUMENT, **seat).order_by("id").last()
    return last.name if last else f"{surface}.md"
