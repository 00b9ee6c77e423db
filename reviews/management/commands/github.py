import sys
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.utils import timezone

from reviews.access import Actor
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import register_checkout
from reviews.actions.pipeline.waking import foreground
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.forges.github.incoming.following import follow, make_due
from reviews.forges.github.incoming.importing import import_pull_requests
from reviews.forges.github.incoming.polling import poll_link
from reviews.forges.github.incoming.reading import read_pull_request, rebuild_seat
from reviews.forges.github.links import configure_link, connect
from reviews.forges.github.outgoing.delivery import retry_delivery
from reviews.forges.github.outgoing.filing import file_ticket
from reviews.forges.github.outgoing.merging import order_merge
from reviews.forges.github.outgoing.outbox import State, touched_links
from reviews.forges.github.queries import deliveries, failures, find_delivery, pull_rounds, required_link
from reviews.forges.github.remote.addresses import repository_slug
from reviews.management.base import LedgerCommand, add_reason_option, add_repository_option, chosen_repository, run_here
from reviews.management.publishing import connected_pull, publish_now
from reviews.models import GitHubDelivery, GitHubLink, Round
from reviews.queries.lookup import find_round
from reviews.rules.text import counted
from reviews.rules.vocabulary import Surface
from reviews.sources.checkout import find_checkout
from reviews.terminal.screen import Screen


class Command(LedgerCommand):
    help = "Connect a repository to GitHub, follow its pull requests, merge, file tickets and see what was delivered."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action")
        actions.add_parser("list", help="the connected repositories, and pull requests that could not be reviewed")
        join = actions.add_parser("connect", help="in shadow mode, which writes nothing to GitHub")
        join.add_argument("name", nargs="?", metavar="OWNER/NAME", help="default: the current checkout's origin")
        mode = actions.add_parser("mode", help="say whether to publish, and whether pushes start rounds")
        mode.add_argument("mode", nargs="?", type=str.lower, choices=GitHubLink.Mode.values)
        for one in (join, mode):
            one.add_argument("--watch", action=BooleanOptionalAction, help="start a round on open and on push")
        past = actions.add_parser("import", help="bring in recent closed pull requests with their review comments")
        past.add_argument("--last", type=int, default=30, metavar="N", help="how many (default: 30)")
        seat = actions.add_parser("rebuild", help="rebuild a seat's dossier from the verdicts on a pull request")
        seat.add_argument("url", metavar="PR-URL")
        seat.add_argument("--ticket", type=int, metavar="N")
        seat.add_argument("--surface", type=str.lower, choices=list(map(str, Surface)), default="review")
        poll = actions.add_parser("poll", help="look for changes once, and run the rounds that they call for")
        for one in (join, mode, past):
            add_repository_option(one)
        add_repository_option(poll, default="all")
        merge = actions.add_parser("merge", help="merge a round's pull request at the reviewed head")
        add_reason_option(merge)
        filing = actions.add_parser("file", help="file ticket recommendations as issues")
        for one in (merge, filing):
            one.add_argument("round", type=int, metavar="ROUND-ID")
        filing.add_argument("findings", nargs="+", metavar="FINDING")
        outbox = actions.add_parser("deliveries", help="what was sent, what waits and what failed")
        outbox.add_argument("--failed", action="store_true", help="only those that failed")
        outbox.add_argument("--retry", type=int, action="append", default=[], metavar="ID", help="queue one again")
        outbox.add_argument("--send", action="store_true", help="send those that wait, now")

    def handle(self, *args: str, **options: Any) -> None:
        actions = {"connect": _connect, "mode": _mode, "import": _import, "rebuild": _rebuild, "poll": _poll}
        actions |= {"merge": _merge, "file": _file, "deliveries": _deliveries}
        actions.get(options["action"], _list)(local_actor(), options)


def _list(actor: Actor, options: dict[str, Any]) -> None:
    _print_links(list(GitHubLink.objects.order_by("repository__name")))


def _connect(actor: Actor, options: dict[str, Any]) -> None:
    settings = load_config().github
    repository = chosen_repository(actor, options["repo"]) if options["repo"] else None
    if not (name := options["name"]):
        checkout = find_checkout(Path(repository.git_dir if repository else "."))
        if not (name := checkout.work.maybe("config", "remote.origin.url")):
            raise Refusal("bad_repository", f"{checkout.name} has no remote named origin. Give OWNER/NAME.")
        repository_slug(name, settings)
        repository = repository or register_checkout(actor, checkout)
    link = connect(actor, repository_slug(name, settings), repository)
    configure_link(actor, link.repository, watch=options["watch"] is not False)
    _print_links([required_link(link.repository)])


def _mode(actor: Actor, options: dict[str, Any]) -> None:
    repository = chosen_repository(actor, options["repo"])
    if options["mode"] or options["watch"] is not None:
        configure_link(actor, repository, mode=options["mode"], watch=options["watch"])
    _print_links([required_link(repository)])


def _import(actor: Actor, options: dict[str, Any]) -> None:
    if options["last"] < 1:
        raise Refusal("bad_options", "--last is a number of pull requests, from 1.")
    total = 0
    for pull, rounds in import_pull_requests(actor, chosen_repository(actor, options["repo"]), options["last"]):
        total += 1
        with Screen() as screen:
            screen.line(f"#{pull.number} {pull.title}: ", counted(rounds, "round") if rounds else "nobody reviewed it")
    print(f"Imported {counted(total, 'pull request')}.")


def _rebuild(actor: Actor, options: dict[str, Any]) -> None:
    read = read_pull_request(*connected_pull(actor, options["url"]))
    key, rebuilt = rebuild_seat(actor, read, options["ticket"], Surface(options["surface"]))
    with Screen() as screen:
        screen.line(f"Rebuilt {counted(rebuilt.verdicts, 'verdict')} of {key}.")
        if rebuilt.vacancy:
            screen.line((f"The seat is vacant: {rebuilt.vacancy}.", "yellow"))
        elif not rebuilt.verdicts:
            screen.paragraph(
                "Only verdicts by the ledger's own account, or by `trusted_logins` under [github], count.", 0
            )


def _poll(actor: Actor, options: dict[str, Any]) -> None:
    links = [required_link(chosen_repository(actor, options["repo"]))] if options["repo"] else GitHubLink.objects.all()
    for link in links:
        poll_link(link)
        for number in link.pulls.filter(due_at__isnull=False).values_list("number", flat=True):
            make_due(link, number)
        touched_links.add(link.pk)
    with foreground():
        follow()
    publish_now()
    for round in [round for link in links for round in pull_rounds(link).filter(state="running")]:
        _run(actor, round)
    _print_links(list(GitHubLink.objects.filter(pk__in=[link.pk for link in links])))


def _run(actor: Actor, round: Round) -> None:
    run_here(actor, lambda: round)
    print(f"Round {round.pk} on {round.repository.name}{round.artifact.name}: {round.outcome or round.state}")


def _merge(actor: Actor, options: dict[str, Any]) -> None:
    _report([order_merge(actor, find_round(actor, options["round"]), options["reason"])])


def _file(actor: Actor, options: dict[str, Any]) -> None:
    round = find_round(actor, options["round"])
    _report([file_ticket(actor, round, key) for key in options["findings"]])


def _deliveries(actor: Actor, options: dict[str, Any]) -> None:
    for id in options["retry"]:
        retry_delivery(actor, find_delivery(actor, id))
    if options["send"]:
        waiting = GitHubDelivery.objects.filter(state=State.PENDING)
        waiting.update(due_at=timezone.now())
        touched_links.update(waiting.values_list("link", flat=True))
    publish_now()
    unsent = deliveries(actor).filter(state__in=[State.FAILED] if options["failed"] else [State.FAILED, State.PENDING])
    sent = [] if options["failed"] else deliveries(actor).filter(state=State.SENT)[:20]
    _print_deliveries(sorted([*unsent, *sent], key=lambda one: one.pk))


def _report(ordered: list[GitHubDelivery]) -> None:
    publish_now(quiet=True)
    done = list(GitHubDelivery.objects.filter(pk__in=[one.pk for one in ordered]).order_by("id"))
    _print_deliveries(done)
    sys.stdout.flush()
    sys.exit(0 if all(one.state == State.SENT for one in done) else 2)


def _print_deliveries(rows: list[GitHubDelivery]) -> None:
    colours: dict[str, str] = {State.FAILED: "red", State.PENDING: "yellow"}
    with Screen() as screen:
        if not rows:
            screen.line("There are no such deliveries.")
        screen.table(
            (
                [
                    str(one.pk),
                    one.link.slug + (f"#{one.pull_request}" if one.pull_request else ""),
                    one.kind,
                    (one.state, colours.get(one.state, "")),
                    f"{one.note} {one.url}",
                ]
                for one in rows
            ),
            indent=0,
        )


def _print_links(links: list[GitHubLink]) -> None:
    with Screen() as screen:
        if not links:
            screen.line("No repository is connected. Connect one: review-ledger github connect OWNER/NAME")
        for link in links:
            starts = "pushes start rounds" if link.watch else "rounds start only when asked for"
            screen.line((link.repository.name, "bold"), f" is {link.slug} on GitHub: {link.mode} mode, {starts}.")
            if not link.is_live:
                how = f"review-ledger github mode live --repo {link.repository.name}"
                screen.paragraph(f"Nothing is written to GitHub until: {how}", style="dim")
            if failed := failures(link).count():
                number = counted(failed, "delivery", "deliveries")
                screen.paragraph(f"{number} failed: review-ledger github deliveries --failed", style="red")
            screen.paragraph(link.fault, style="red")
            for pull in link.pulls.exclude(refusal="").order_by("number"):
                screen.paragraph(f"#{pull.number} has no round: {pull.refusal}", style="yellow")
