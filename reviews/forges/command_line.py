"""The work of the `github` and `gitea` commands, in plain values."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from django.utils import timezone

from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import register_checkout
from reviews.actions.pipeline.waking import foreground
from reviews.backend.lookup import chosen_repository, chosen_round
from reviews.backend.publishing import publish_now, read_pull
from reviews.backend.running import run_here
from reviews.backend.shapes import Connection, SentItem
from reviews.errors import Refusal
from reviews.forges.addresses import repository_slug
from reviews.forges.clients import settings_of
from reviews.forges.commands import accounts
from reviews.forges.incoming.following import follow, make_due
from reviews.forges.incoming.importing import import_pull_requests
from reviews.forges.incoming.polling import poll_link
from reviews.forges.incoming.reading import rebuild_seat
from reviews.forges.links import configure_link
from reviews.forges.links import connect as connect_link
from reviews.forges.outgoing.delivery import retry_delivery
from reviews.forges.outgoing.filing import file_ticket
from reviews.forges.outgoing.merging import order_merge
from reviews.forges.outgoing.outbox import State, publish, touched_links
from reviews.forges.queries import deliveries, failures, find_delivery, pull_rounds, required_link
from reviews.models import Forge, ForgeAccount, GitHubDelivery, GitHubLink
from reviews.queries.lookup import find_account
from reviews.rules.vocabulary import RoundState, Surface
from reviews.sources.checkout import find_checkout


def links(forge: str, **only: object) -> list[Connection]:
    found = []
    for link in GitHubLink.objects.on(Forge(forge)).filter(**only).order_by("repository__name"):
        refusals = list(link.pulls.exclude(refusal="").order_by("number").values_list("number", "refusal"))
        name, failed = link.repository.name, failures(link).count()
        found.append(Connection(name, link.slug, link.mode, link.watch, failed, link.fault, refusals))
    return found


def connect(forge: str, name: str | None, repo: str | None, *, watch: bool) -> list[Connection]:
    actor, settings = local_actor(), settings_of(Forge(forge))
    repository = chosen_repository(repo) if repo else None
    if not name:
        checkout = find_checkout(Path(repository.git_dir if repository else "."))
        if not (name := checkout.work.maybe("config", "remote.origin.url")):
            raise Refusal("bad_repository", f"{checkout.name} has no remote named origin. Give OWNER/NAME.")
        repository_slug(name, settings)
        repository = repository or register_checkout(actor, checkout)
    link = connect_link(actor, repository_slug(name, settings), repository, forge=Forge(forge))
    configure_link(actor, link.repository, watch=watch)
    return links(forge, pk=link.pk)


def set_mode(forge: str, repo: str | None, mode: str | None, watch: bool | None) -> list[Connection]:
    link = _chosen_link(forge, repo)
    if mode or watch is not None:
        configure_link(local_actor(), link.repository, mode=mode, watch=watch)
    return links(forge, pk=link.pk)


def link_account(forge: str, login: str | None, name: str | None) -> list[tuple[str, str]]:
    """Gives each linked login with its person."""
    if login and name:
        accounts.link_account(local_actor(), Forge(forge), login, find_account(username__iexact=name))
        for link in GitHubLink.objects.on(Forge(forge)):
            for round in pull_rounds(link).filter(state=RoundState.TRIAGE):
                publish(round)  # now somebody can answer its batch
    elif login:
        accounts.unlink_account(local_actor(), Forge(forge), login)
    return list(ForgeAccount.objects.filter(forge=forge).order_by("login").values_list("login", "user__username"))


def import_past(repo: str | None, last: int) -> Iterator[tuple[int, str, int]]:
    """Each pull request's number and title, and how many rounds it gave."""
    for pull, rounds in import_pull_requests(local_actor(), chosen_repository(repo), last):
        yield pull.number, pull.title, rounds


def rebuild(url: str, ticket: int | None, surface: Surface) -> tuple[str, int, str]:
    """The seat's key, how many verdicts were rebuilt, and why the seat is vacant, if it is."""
    key, rebuilt = rebuild_seat(local_actor(), read_pull(url), ticket, surface)
    return key, rebuilt.verdicts, rebuilt.vacancy


def poll(forge: str, repo: str | None, tell: Callable[[str], None]) -> list[Connection]:
    polled = [_chosen_link(forge, repo)] if repo else GitHubLink.objects.on(Forge(forge))
    for link in polled:
        poll_link(link)
        for number in link.pulls.filter(due_at__isnull=False).values_list("number", flat=True):
            make_due(link, number)
        touched_links.add(link.pk)
    with foreground():
        follow()
    publish_now()
    for round in [round for link in polled for round in pull_rounds(link).filter(state="running")]:
        run_here(local_actor(), partial(lambda due: due, round))
        tell(f"Round {round.pk} on {round.repository.name}{round.artifact.name}: {round.outcome or round.state}")
    return links(forge, pk__in=[link.pk for link in polled])


def merge(round_id: int, reason: str) -> list[SentItem]:
    return _send([order_merge(local_actor(), chosen_round(round_id), reason)])


def file(round_id: int, findings: list[str]) -> list[SentItem]:
    return _send([file_ticket(local_actor(), chosen_round(round_id), key) for key in findings])


def outbox(retry: list[int], *, send: bool, only_failed: bool) -> list[SentItem]:
    actor = local_actor()
    for id in retry:
        retry_delivery(actor, find_delivery(actor, id))
    if send:
        waiting = GitHubDelivery.objects.filter(state=State.PENDING)
        waiting.update(due_at=timezone.now())
        touched_links.update(waiting.values_list("link", flat=True))
    publish_now()
    unsent = deliveries(actor).filter(state__in=[State.FAILED] if only_failed else [State.FAILED, State.PENDING])
    return _items([*unsent, *([] if only_failed else deliveries(actor).filter(state=State.SENT)[:20])])


def _chosen_link(forge: str, repo: str | None) -> GitHubLink:
    link = required_link(chosen_repository(repo))
    if link.kind != forge:
        raise Refusal("other_forge", f"{link.repository.name} is on {link.forge}. Use: {link.command}")
    return link


def _send(ordered: list[GitHubDelivery]) -> list[SentItem]:
    publish_now(quiet=True)
    return _items(GitHubDelivery.objects.filter(pk__in=[one.pk for one in ordered]))


def _items(rows: Iterable[GitHubDelivery]) -> list[SentItem]:
    targets = ((one, one.link.slug + (f"#{one.pull_request}" if one.pull_request else "")) for one in rows)
    return sorted(SentItem(one.pk, target, one.kind, one.state, f"{one.note} {one.url}") for one, target in targets)
