"""GitHub from the command line, where no server may be running."""

import sys
from typing import Any

from reviews.access import Actor
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.forges.github.incoming.reading import ReadPull, read_pull_request
from reviews.forges.github.links import connect
from reviews.forges.github.outgoing.delivery import deliver_touched
from reviews.forges.github.outgoing.outbox import State, touched_links
from reviews.forges.github.remote.addresses import pull_address
from reviews.models import GitHubLink, Repository
from reviews.rules.text import inert


def connected_pull(actor: Actor, url: str, repository: Repository | None = None) -> tuple[Repository, int]:
    """A repository that is new here is connected in shadow mode, and its pushes start nothing."""
    slug, number = pull_address(url, load_config().github)
    link = GitHubLink.objects.filter(slug__iexact=slug).first()
    if link is None or repository not in (None, link.repository):
        link = connect(actor, slug, repository, watch=False)
    return link.repository, number


def read_pull_option(actor: Actor, options: dict[str, Any], repository: Repository | None = None) -> ReadPull:
    if options["base"] or options["head"]:
        raise Refusal("bad_options", "A pull request has its own base and head. Leave out --base and --head.")
    return read_pull_request(*connected_pull(actor, options["path"], repository))


def publish_now(*, quiet: bool = False) -> None:
    """Deliver what this command queued, and name what did not get through."""
    unsent = deliver_touched()
    touched_links.clear()
    for one in [] if quiet else unsent:
        failed = one.state == State.FAILED
        what, how = ("failed", f"--retry {one.pk}") if failed else ("waits", "--send")
        told = f"The {one.kind} for GitHub {what}. {inert(one.note)}".strip()
        print(f"{told} Later: review-ledger github deliveries {how}", file=sys.stderr)
