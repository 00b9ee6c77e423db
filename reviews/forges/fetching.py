"""Keeping this host's mirror able to serve a round. This uses the network: call it outside transactions."""

from reviews.errors import Refusal
from reviews.forges.clients import client
from reviews.forges.mirror import Mirror
from reviews.forges.queries import link_of, pull_number
from reviews.forges.remote import Remote
from reviews.models import Artifact, GitHubLink, Round
from reviews.queries.rounds.checkouts import mirror_path
from reviews.rules.vocabulary import Stage


def mirror_of(link: GitHubLink, remote: Remote | None = None) -> Mirror:
    return Mirror(mirror_path(link.repository), remote or client(link))


def fetch_newest(artifact: Artifact, named: str = "") -> str:
    """The commit that somebody says they have pushed to a pull request: by default its head. Else `named` itself."""
    number = pull_number(artifact)
    link = link_of(artifact.seat.ticket.repository_id) if number else None
    if not (number and link) or (named and artifact.head.startswith(named)):
        return named
    mirror = mirror_of(link)
    if not (named and mirror.holds(named)):
        mirror.fetch_head(number)
    return mirror.git.find_commit(named or f"refs/pull/{number}/head") or named


def fetch_for(round: Round) -> str:
    """Bring the commits that the round needs. Gives the cause if that could not be done."""
    number = pull_number(round.artifact)
    if not (number and (link := link_of(round.repository_id))):
        return ""
    fixers = round.assignments.filter(stage__in=[Stage.FIX, Stage.POLISH], report__isnull=False).order_by("id")
    # Until they are pushed, a fixer's commits are only on the host where it ran.
    fixed = [head for head in fixers.values_list("report__new_head", flat=True) if head][round.fixes.count() :]
    mirror = mirror_of(link)
    try:
        if not mirror.fetch_head(number, round.revision.head, *fixed):
            return f"{link.forge} does not have them."
        mirror.fetch_commit(round.revision.base)
    except Refusal as refusal:
        GitHubLink.objects.filter(pk=link.pk).update(fault=f"Round {round.pk} cannot go on. {refusal.message}")
        return refusal.message
    return ""
