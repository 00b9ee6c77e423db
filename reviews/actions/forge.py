"""All that the core asks of a forge. The core never imports one: the application hands it over when it is asked for."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Protocol, cast

from django.apps import apps

from reviews.access import Actor
from reviews.actions.opening.request import Request
from reviews.models import Artifact, Repository, Retirement, Round
from reviews.reviewers.job import Job, Reply
from reviews.sources.git import Git

Chore = tuple[Callable[[], object], float]  # with the seconds between the end of one run and the start of the next


class Forge(Protocol):
    """A call about something that is on no forge does nothing, so callers need not ask first."""

    chores: list[Chore]

    # These only write to the outbox. Call them in the transaction of their cause.

    def publish(self, round: Round) -> None:
        """The round's state, verdict or override has changed."""

    def publish_retirement(self, retirement: Retirement) -> None:
        """Say on the ticket's issue that its seat was retired, and why."""

    def close(self, round: Round) -> None:
        """Close the round's pull request unmerged, as a lead has abandoned it. The verdict says why."""

    def offer_fix(self, round: Round, git: Git, head: str) -> str | None:
        """Why a fixer's commits cannot go on the branch. Empty once they are on it, None until the push is made."""

    def next_push(self, round: Round) -> datetime | None:
        """When the commits that were offered are due for a try."""

    # These use the network. Call them outside transactions.

    def prepare(
        self, actor: Actor, repository: Repository, pull: int | str, request: Request, author_family: str = ""
    ) -> Callable[[], Round]:
        """Read a pull request, by number or address. The result opens its round, and needs no network."""

    def fetch(self, round: Round) -> str:
        """Bring the round's commits to this host. Gives the cause if that could not be done."""

    def fetch_newest(self, artifact: Artifact, named: str = "") -> str:
        """Bring a commit that somebody says they have pushed, by default the head, and give its id."""

    def push(self, round: Round) -> bool:
        """Make the push that is due. Whether there was one."""

    def reviewer(self, round: Round) -> Callable[[Job], Reply] | None:
        """What waits for a bot or person on the round's pull request. It runs in a thread without the database."""


def forge() -> Forge:
    application: Any = apps.get_app_config("reviews")  # naming its class would import the forges
    return cast(Forge, application.forge)
