"""From a pull request's number to a change, and to a round on it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from reviews.access import Access, Actor, require
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import Request
from reviews.actions.tickets import save_ticket
from reviews.config import load_config
from reviews.errors import Conflict, Refusal
from reviews.forges.github.incoming.dossiers import Rebuilt, is_unknown, rebuild_dossier
from reviews.forges.github.mirrors import mirror_of
from reviews.forges.github.outgoing.outbox import queue_status
from reviews.forges.github.queries import client, pull_artifacts, pull_name, required_link
from reviews.forges.github.remote.addresses import is_address, pull_address
from reviews.forges.github.remote.client import GitHub
from reviews.forges.github.remote.conversation import Conversation, human_comments
from reviews.forges.github.remote.pulls import ci_state, get_pull
from reviews.forges.github.remote.shapes import Pull
from reviews.forges.github.remote.tickets import claims, find_ticket
from reviews.models import GitHubLink, PullRequest, Repository, Round, TicketText
from reviews.rules.policy.profile import author_family
from reviews.rules.vocabulary import ArtifactKind, Surface
from reviews.sources.change import Change
from reviews.sources.checkout import git_change

_LARGEST_NUMBER = 999_999_999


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
    address = is_address(typed) and pull_address(typed, load_config().github)
    if not address or address.slug.lower() != link.slug.lower():
        raise Refusal("bad_pull_request", f"Give the number or the address of a pull request of {link.slug}.")
    return address.number


def read_pull_request(repository: Repository, number: int) -> ReadPull:
    link = required_link(repository)
    if not 0 < number <= _LARGEST_NUMBER:
        raise Refusal("bad_pull_request", f"{number} is not a pull request's number.")
    github = client(link)
    pull = get_pull(github, number)
    if not pull.is_open:
        ended = "merged" if pull.merged_at else "closed"
        how = "`review-ledger github import` brings in past pull requests."
        raise Conflict("pull_request_closed", f"{link.slug}#{number} is {ended}, so it cannot be reviewed. {how}")
    return read_pull(link, github, pull)


def read_pull(link: GitHubLink, github: GitHub, pull: Pull) -> ReadPull:
    mirror, conversation = mirror_of(link, github), Conversation(github, pull.number, pull)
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
        ci=ci_state(github, pull.head_sha),
        from_fork=pull.from_fork,
    )
    return ReadPull(link, pull, change, conversation)


def prepare(actor: Actor, read: ReadPull, request: Request) -> Prepared:
    claimed, discussed = _claimed_tickets(actor, read, request.ticket)
    ticket = _home_ticket(actor, read, claimed, request)
    if is_unknown(read.link, ticket, request.surface):
        _rebuild(actor, read, ticket, request.surface, discussed)
    return Prepared(read.link, read.pull, replace(read.change, tickets=claimed), replace(request, ticket=ticket))


def rebuild_seat(actor: Actor, read: ReadPull, ticket: int | None, surface: Surface) -> tuple[str, Rebuilt]:
    """What a seat's first round does by itself. Gives the seat's key too."""
    claimed, discussed = _claimed_tickets(actor, read, ticket)
    ticket = _home_ticket(actor, read, claimed, Request(ticket=ticket, surface=surface))
    if not is_unknown(read.link, ticket, surface):
        raise Conflict("seat_known", f"The ledger has the dossier of {surface}/{ticket} already.")
    return f"{surface}/{ticket}", _rebuild(actor, read, ticket, surface, discussed)


def _rebuild(actor: Actor, read: ReadPull, ticket: int, surface: Surface, discussed: set[int]) -> Rebuilt:
    places = [read.conversation, *([Conversation(read.conversation.github, ticket)] if ticket in discussed else [])]
    return rebuild_dossier(actor, read.link, read.pull, places, ticket, surface)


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


def _claimed_tickets(actor: Actor, read: ReadPull, named: int | None) -> tuple[list[int], set[int]]:
    """Brings each one's text up to date. Also gives those whose issues have comments."""
    repository, github, change = read.link.repository, read.conversation.github, read.change
    assert change.git
    wanted = claims(read.pull.body, read.link.slug, github.settings.url)
    numbers, discussed = [], set()
    for claim in dict.fromkeys([*wanted, *([] if named is None else [str(named)])]):
        found = find_ticket(github, change.git, [change.base, change.head], claim)
        reference = None if claim.isdigit() else claim
        texts = TicketText.objects.filter(ticket__repository=repository, reference=claim).order_by("id")
        number = texts.values_list("ticket__number", flat=True).last() if reference else int(claim)
        if found and found.is_pull_request:
            continue
        if found:
            number = save_ticket(
                actor, repository, number, title=found.title, body=found.body, reference=reference
            ).number
            discussed |= {number} if found.has_comments else set()
        elif number != named and not repository.tickets.filter(number=number or 0).exists():
            number = None
        if number is None:
            message = f"The description claims ticket {claim}, which is neither an issue of {read.link.slug}"
            raise Refusal("unknown_ticket", f"{message}, a ticket file nor a ticket in the ledger. Correct it.")
        numbers.append(number)
    return list(dict.fromkeys(numbers)), discussed


def _home_ticket(actor: Actor, read: ReadPull, claimed: list[int], request: Request) -> int:
    """A pull request keeps its ticket, or editing its description would escape the audit and the cap."""
    if request.ticket is not None:
        return request.ticket
    reviewed = Round.objects.filter(artifact__in=pull_artifacts(read.link, read.pull.number)).order_by("id")
    earlier = reviewed.filter(seat__surface=request.surface).last() or reviewed.last()
    number = earlier.ticket.number if earlier else next(iter(claimed), read.pull.number)
    if number == read.pull.number and number not in claimed:
        # Issues and pull requests share GitHub's numbers, so this one is free.
        save_ticket(actor, read.link.repository, number, title=read.pull.title)
    return number
