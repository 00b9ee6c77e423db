"""Pull requests from the command line, where no server may be running."""

from collections.abc import Callable
from dataclasses import replace

from reviews.access import Actor
from reviews.actions.admin.local_user import local_actor
from reviews.actions.opening.request import Request
from reviews.backend.running import audience
from reviews.forges.addresses import pull_address
from reviews.forges.clients import forge_at, settings_of
from reviews.forges.incoming.reading import ReadPull, open_prepared, prepare, read_pull_request
from reviews.forges.links import connect
from reviews.forges.outgoing.delivery import deliver_touched
from reviews.forges.outgoing.outbox import State, touched_links
from reviews.models import GitHubLink, Repository, Round
from reviews.sources.change import Change


def read_pull(url: str, repository: Repository | None = None) -> ReadPull:
    """A repository that is new here is connected in shadow mode, and its pushes start nothing."""
    forge = forge_at(url)
    slug, number = pull_address(url, settings_of(forge))
    link = GitHubLink.objects.on(forge).filter(slug__iexact=slug).first()
    if link is None or repository not in (None, link.repository):
        link = connect(local_actor(), slug, repository, watch=False, forge=forge)
    return read_pull_request(link.repository, number)


def pull_opener(actor: Actor, read: ReadPull, change: Change, request: Request) -> Callable[[], Round]:
    prepared = prepare(actor, replace(read, change=change), request)
    if not read.link.is_live:
        how = f"{read.link.command} mode live --repo {read.link.repository.name}"
        audience.tell(f"Shadow mode: nothing is written to {read.link.forge}. To publish: {how}")

    def ask() -> Round:
        round = open_prepared(actor, prepared)
        # An earlier green status must not stand while this round runs.
        deliver_touched(patience=0)
        return round

    return ask


def publish_now(*, quiet: bool = False) -> None:
    """Delivers what this command queued, and names what did not get through."""
    unsent = deliver_touched() if touched_links else []
    touched_links.clear()
    for one in [] if quiet else unsent:
        what, how = ("failed", f"--retry {one.pk}") if one.state == State.FAILED else ("waits", "--send")
        told = f"The {one.kind} for {one.link.forge} {what}. {one.note}".strip()
        audience.tell(f"{told} Later: {one.link.command} deliveries {how}")
