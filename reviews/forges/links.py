"""Connecting a repository to a forge, and saying how far the ledger may go there."""

from django.db import IntegrityError, transaction

from reviews.access import Access, Actor, require, require_admin
from reviews.actions.admin.repositories import add_repository, fit_name
from reviews.actions.journal import journalled, lock
from reviews.errors import Conflict, Refusal
from reviews.forges.clients import client, remote_for
from reviews.forges.incoming.landings import start_audit
from reviews.forges.outgoing.outbox import Kind, State, publish
from reviews.forges.queries import link_of, pull_rounds, required_link
from reviews.models import Artifact, Forge, GitHubLink, Repository


def connect(
    actor: Actor, slug: str, repository: Repository | None = None, *, watch: bool = True, forge: Forge = Forge.GITHUB
) -> GitHubLink:
    """In shadow mode. The credentials are the operator's, so only an administrator may point them at a repository."""
    require_admin(actor)
    remote = remote_for(forge, slug)
    slug = remote.full_name()
    if known := GitHubLink.objects.on(forge).filter(slug__iexact=slug).select_related("repository").first():
        if repository not in (None, known.repository):
            raise Conflict("already_connected", f"{slug} is connected to {known.repository.name} already.")
        return known
    link = repository and link_of(repository)
    if link and not (link.kind == forge and _was_renamed(link, slug)):
        raise Conflict(
            "already_connected", f"{link.repository.name} is connected to {link.slug} on {link.forge} already."
        )
    try:
        with transaction.atomic():
            repository = repository or add_repository(actor, _free_name(slug))
            with journalled(repository, actor, f"connect_{forge}") as journal:
                if link:
                    journal.change(link, slug=slug)
                other = None if forge == Forge.GITHUB else forge.value
                link = link or journal.add(GitHubLink(repository=repository, other_forge=other, slug=slug, watch=watch))
    except IntegrityError:
        raise Conflict("already_connected", f"{slug} has just been connected by somebody else.") from None
    start_audit(link)
    return link


def configure_link(actor: Actor, repository: Repository, *, mode: str | None = None, watch: bool | None = None) -> None:
    """Going live publishes the newest round of each open pull request, and merges none of them."""
    require(actor, repository, Access.LEAD, person=True)
    if mode not in (None, *GitHubLink.Mode):
        raise Refusal("bad_mode", "The mode is shadow or live.")
    link = required_link(repository)
    with journalled(repository, actor, f"configure_{link.kind}") as journal:
        lock(link)
        link.refresh_from_db()
        goes_live = mode == GitHubLink.Mode.LIVE and not link.is_live
        journal.change(link, mode=mode or link.mode, watch=link.watch if watch is None else watch)
        if goes_live:
            still_open = pull_rounds(link).filter(artifact__state=Artifact.State.OPEN)
            for round in {round.artifact_id: round for round in still_open}.values():
                publish(round)
            link.deliveries.filter(kind=Kind.MERGE, state=State.PENDING).update(state=State.SUPERSEDED)
    start_audit(link)


def _was_renamed(link: GitHubLink, slug: str) -> bool:
    """A forge answers for a repository's old name with its new one. Any other would mix two sets of numbers."""
    try:
        return client(link).full_name() == slug
    except Refusal:
        return not pull_rounds(link).exists()


def _free_name(slug: str) -> str:
    short, long = fit_name(slug.split("/")[1]), fit_name(slug)
    return long if Repository.objects.filter(name=short).exists() else short
