"""What the commands `github` and `gitea` share. `forge` is its name as people write it."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from ledger.cli import backend
from ledger.cli.options import (
    add_reason_option,
    add_repository_option,
)
from ledger.cli.terminal.screen import Screen, print_table, say
from reviews.backend.shapes import Connection, SentItem
from reviews.errors import Refusal
from reviews.rules.text import counted
from reviews.rules.vocabulary import Surface


def add_forge_arguments(parser: ArgumentParser, forge: str) -> None:
    actions = parser.add_subparsers(dest="action")
    actions.add_parser("list", help="the connected repositories, and pull requests that could not be reviewed")
    join = actions.add_parser("connect", help=f"in shadow mode, which writes nothing to {forge}")
    join.add_argument("name", nargs="?", metavar="OWNER/NAME", help="default: the current checkout's origin")
    mode = actions.add_parser("mode", help="say whether to publish, and whether pushes start rounds")
    mode.add_argument("mode", nargs="?", type=str.lower, choices=["shadow", "live"])
    for one in (join, mode):
        one.add_argument("--watch", action=BooleanOptionalAction, help="start a round on open and on push")
    link = actions.add_parser("link", help="let a person give /ledger commands in comments; alone, list who can")
    link.add_argument("login", nargs="?", metavar="LOGIN", help=f"their account on {forge}")
    link.add_argument("name", nargs="?", metavar="NAME", help="their account here (default: the same name)")
    actions.add_parser("unlink", help="take that back").add_argument("login", metavar="LOGIN")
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


def run_forge(options: Namespace, forge: str) -> int:
    backend.connect("create" if options.action in ("connect", "rebuild") else "refuse")
    forges, key = backend.forges, forge.lower()
    match options.action:
        case "connect":
            _print_links(forges.connect(key, options.name, options.repo, watch=options.watch is not False), forge)
        case "mode":
            _print_links(forges.set_mode(key, options.repo, options.mode, options.watch), forge)
        case "poll":
            _print_links(forges.poll(key, options.repo, say), forge)
        case "link" | "unlink":
            name = options.name or options.login if options.action == "link" else None
            rows = [(login, "acts as", user) for login, user in forges.link_account(key, options.login, name)]
            print_table(rows, f"Nobody is linked. Link somebody: review-ledger {key} link LOGIN NAME")
        case "import":
            _import(options.repo, options.last)
        case "rebuild":
            seat, verdicts, vacancy = forges.rebuild(options.url, options.ticket, Surface(options.surface))
            say(f"Rebuilt {counted(verdicts, 'verdict')} of {seat}.")
            if vacancy:
                say(f"The seat is vacant: {vacancy}.")
            elif not verdicts:
                say(f"Only verdicts by the ledger's own account, or by `trusted_logins` under [{key}], count.")
        case "merge":
            return _print_deliveries(forges.merge(options.round, options.reason))
        case "file":
            return _print_deliveries(forges.file(options.round, options.findings))
        case "deliveries":
            _print_deliveries(forges.outbox(options.retry, send=options.send, only_failed=options.failed))
        case _:
            _print_links(forges.links(key), forge)
    return 0


def _import(repo: str | None, last: int) -> None:
    if last < 1:
        raise Refusal("bad_options", "--last is a number of pull requests, from 1.")
    total = 0
    for number, title, rounds in backend.forges.import_past(repo, last):
        total += 1
        say(f"#{number} {title}: " + (counted(rounds, "round") if rounds else "nobody reviewed it"))
    say(f"Imported {counted(total, 'pull request')}.")


def _print_deliveries(sent: list[SentItem]) -> int:
    """Gives the exit code of a command that ordered them."""
    colours = {"failed": "red", "pending": "yellow"}
    rows = [(str(one.id), one.target, one.kind, (one.state, colours.get(one.state, "")), one.note) for one in sent]
    print_table(rows, "There are no such deliveries.")
    return 0 if all(one.state == "sent" for one in sent) else 2


def _print_links(links: list[Connection], forge: str) -> None:
    command = f"review-ledger {forge.lower()}"
    with Screen() as screen:
        if not links:
            screen.line(f"No repository is connected to {forge}. Connect one: {command} connect OWNER/NAME")
        for link in links:
            starts = "pushes start rounds" if link.watch else "rounds start only when asked for"
            screen.line((link.repository, "bold"), f" is {link.slug} on {forge}: {link.mode} mode, {starts}.")
            if link.mode != "live":
                how = f"{command} mode live --repo {link.repository}"
                screen.paragraph(f"Nothing is written to {forge} until: {how}", style="dim")
            if link.failed:
                number = counted(link.failed, "delivery", "deliveries")
                screen.paragraph(f"{number} failed: {command} deliveries --failed", style="red")
            screen.paragraph(link.fault, style="red")
            for pull, refusal in link.refusals:
                screen.paragraph(f"#{pull} has no round: {refusal}", style="yellow")
