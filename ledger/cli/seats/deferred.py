"""List a repository's deferred findings, or promote, accept or carry one."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_reason_option, add_repository_option, ticket_option
from ledger.cli.terminal.screen import Screen, say
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.rules.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "choice",
        nargs="?",
        choices=["list", "promote", "accept", "carry"],
        default="list",
        help="promote makes it a work item, accept lives with it, and carry keeps it listed",
    )
    parser.add_argument("seat", nargs="?", metavar="SEAT")
    parser.add_argument("finding", nargs="?", metavar="FINDING")
    parser.add_argument(
        "--ticket", type=ticket_option, help="for promote: the ticket whose next round audits it (default: its own)"
    )
    add_reason_option(parser, "needed to accept a blocker or a major")
    add_repository_option(parser)


def run(options: Namespace) -> None:
    if options.choice != "list":
        if not options.finding:
            raise Refusal("bad_options", f"Name the entry, as in: deferred {options.choice} review/970 i1-F2")
        named = (options.repo, options.seat, options.finding)
        seat, key = backend.seats.decide_deferred(*named, options.choice, options.reason, options.ticket)
        if options.choice == "promote":
            say(f"It is now a work item, and the next round of {seat} audits it as {key}.")
    (repository, entries), limit = backend.seats.deferred(options.repo), load_config().deferred_warning
    with Screen() as screen:
        screen.line((f"{repository} has {counted(len(entries), 'deferred finding')}.", "bold"))
        screen.table([one.seat, one.finding, one.severity, f"{one.since:%Y-%m-%d}", one.title] for one in entries)
        if len(entries) > limit:
            screen.line((f"Warning: more than {limit} are open. Promote or accept some.", "yellow"))
