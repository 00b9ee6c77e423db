"""From a pull request's number to a change, and to a round on it."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.opening.claims import key_of_branch
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.placement import ticket_of_branch
from reviews.actions.opening.request import Request, chosen_policy
from reviews.actions.tickets import save_ticket
from reviews.config import load_config
from reviews.errors import Conflict, Refusal
from reviews.forges.addresses import number_in
from reviews.forges.clients import client, settings_of
from reviews.forges.conversation import Conversation
from reviews.forges.fetching import mirror_of
from reviews.forges.incoming.dossiers import Rebuilt, is_unknown, rebuild_dossier
from reviews.forges.incoming.people import human_comments
from reviews.forges.incoming.tickets import TicketReader, Tickets
from reviews.forges.outgoing.outbox import queue_status
from reviews.forges.queries import pull_artifacts, pull_name, pull_rounds, required_link
from reviews.forges.remote import Remote
from reviews.forges.reviewing.reports import bots_at_work
from reviews.forges.shapes import Pull
from reviews.models import GitHubLink, PullRequest, Repository, Round
from reviews.queries.lookup import ticket_text
from reviews.rules.policy.profile import author_family
from reviews.rules.vocabulary import ArtifactKind, CiState, Surface
from reviews.sources.change import Change
from reviews.sources.checkout import git_change

_LARGEST_NUMBER = 999_999_999
CHECKS_START_WITHIN = 30.0  # seconds after a push
_BETWEEN_LOOKS = 5.0


@dataclass(frozen=True)
class ReadPull:
    link: GitHubLink
    pull: Pull
    change: Change
    conversation: Conversation


@dataclass(frozen=True)
class Prepared:
    """All that the network was needed for is done, so opening the round may be part of a transaction."""

    link: GitHubLink
    pull: Pull
    change: Change
    request: Request


def prepare_pull(
    actor: Actor, repository: Repository, pull: int | str, request: Request, author_family: str = ""
) -> Callable[[], Round]:
    require(actor, repository, Access.REVIEWER)
    read = read_pull_request(repository, pull if isinstance(pull, int) else _number(required_link(repository), pull))
    change = replace(read.change, author_family=author_family or read.change.author_family)
    return partial(open_prepared, actor, prepare(actor, replace(read, change=change), request))


def _number(link: GitHubLink, typed: str) -> int:
    if digits := re.fullmatch(r"#?([0-9]+)", typed):
        return int(digits[1])
    if number := number_in(typed, link.slug, settings_of(link.kind)):
        return number
    raise Refusal("bad_pull_request", f"Give the number or the address of a pull request of {link.slug}.")


def read_pull_request(repository: Repository, number: int) -> ReadPull:
    link = required_link(repository)
    if not 0 < number <= _LARGEST_NUMBER:
        raise Refusal("bad_pull_request", f"{number} is not a pull request's number.")
    remote = client(link)
    pull = remote.pull(number)
    if not pull.is_open:
        ended = "merged" if pull.merged_at else "closed"
        how = f"`{link.command} import` brings in past pull requests."
        raise Conflict("pull_request_closed", f"{link.slug}#{number} is {ended}, so it cannot be reviewed. {how}")
    return read_pull(link, remote, pull)


def read_pull(link: GitHubLink, remote: Remote, pull: Pull) -> ReadPull:
    mirror, conversation = mirror_of(link, remote), Conversation(remote, pull.number, pull)
    target = mirror.fetch_pull(pull)
    kind, name = ArtifactKind.PULL_REQUEST, pull_name(pull.number)
    change = git_change(mirror.git, load_config().limits, target=target, head=pull.head_sha, kind=kind, name=name)
    if last := Round.objects.filter(artifact__in=pull_artifacts(link, pull.number)).order_by("id").last():
        mirror.fetch_commit(last.revision.head)  # on another host, or after a force-push, it may not be here
    change = replace(
        change,
        title=pull.title,
        description=pull.body,
        url=pull.html_url,
        authors=list(dict.fromkeys([pull.author, *change.authors])),
        author_family=author_family(change.description),
        labels=[label.name for label in pull.labels],
        comments=human_comments(conversation, pull.author),
        review_bots=bots_at_work(conversation, pull),
        ci=remote.ci_state(pull.head_sha),
        from_fork=pull.from_fork,
    )
    return ReadPull(link, pull, change, conversation)


def time_for_checks(read: ReadPull, request: Request) -> float:
    """The seconds for which "no checks" may still mean that none has registered yet, under a policy that cares."""
    if read.change.ci is not CiState.NONE:
        return 0
    policy = chosen_policy(read.link.repository, request, load_config(), read.change)
    reviewed = pull_rounds(read.link, read.pull.number).filter(revision__head=read.pull.head_sha)
    if policy.ci == "inform" or request.surface in policy.ci_exempt or reviewed.exists():
        return 0
    age = max(0, (timezone.now() - read.pull.updated_at).total_seconds())
    return max(0, CHECKS_START_WITHIN - age)


def prepare(actor: Actor, read: ReadPull, request: Request) -> Prepared:
    ci, until = read.change.ci, time.monotonic() + time_for_checks(read, request)
    while ci is CiState.NONE and (left := until - time.monotonic()) > 0:
        time.sleep(min(left, _BETWEEN_LOOKS))
        ci = read.conversation.remote.ci_state(read.pull.head_sha)
    tickets, home = _tickets(actor, read, request)
    if is_unknown(read.link, home, request.surface):
        rebuild_dossier(actor, read.link, read.conversation, tickets, home, request.surface)
    change = replace(
        read.change,
        ci=ci,
        tickets=list(dict.fromkeys(tickets.numbers.values())),
        unread_tickets=tickets.unread,
        warnings=[*read.change.warnings, *tickets.warnings],
    )
    return Prepared(read.link, read.pull, change, replace(request, ticket=home))


def rebuild_seat(actor: Actor, read: ReadPull, ticket: int | str | None, surface: Surface) -> tuple[str, Rebuilt]:
    """What a seat's first round does by itself. Gives the seat's key too."""
    tickets, home = _tickets(actor, read, Request(ticket=ticket, surface=surface))
    if not is_unknown(read.link, home, surface):
        raise Conflict("seat_known", f"The ledger has the dossier of {surface}/{home} already.")
    return f"{surface}/{home}", rebuild_dossier(actor, read.link, read.conversation, tickets, home, surface)


def open_prepared(actor: Actor, prepared: Prepared) -> Round:
    link, pull, request = prepared.link, prepared.pull, prepared.request
    round = open_round(actor, link.repository, prepared.change, request)
    if request.surface is Surface.REVIEW:
        row = PullRequest.objects.get_or_create(link=link, number=pull.number)[0]
        now = {"seen": pull.outline, "head": pull.head_sha, "base_branch": pull.base_branch, "refusal": ""}
        PullRequest.objects.filter(pk=row.pk).update(**now)
        if row.refusal:
            queue_status(link, pull.number, pull.head_sha, round=round)
    return round


def _tickets(actor: Actor, read: ReadPull, request: Request) -> tuple[Tickets, int]:
    """With the one that has its seat. That never changes, or editing the description would escape the audit."""
    repository, pull = read.link.repository, read.pull
    asked_for = request.ticket
    named = save_ticket(actor, repository, asked_for).number if isinstance(asked_for, str) else asked_for
    tickets = TicketReader(actor, repository, read.conversation.remote, read.change, named).read(pull)
    if named is not None:
        return tickets, named
    reviewed = Round.objects.filter(artifact__in=pull_artifacts(read.link, pull.number)).order_by("id")
    if earlier := reviewed.filter(seat__surface=request.surface).last() or reviewed.last():
        return tickets, earlier.ticket.number
    if home := ticket_of_branch(repository, read.change, pull.branch) or next(iter(tickets.numbers.values()), None):
        return tickets, home
    # Issues and pull requests share a forge's numbers, so this one is free.
    ticket = save_ticket(actor, repository, key_of_branch(repository, pull.branch) or pull.number)
    if not ticket_text(ticket).title:
        save_ticket(actor, repository, ticket.number, title=pull.title)
    return tickets, ticket.number
