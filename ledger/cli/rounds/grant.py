"""Grant one round more than the cap."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_reason_option
from ledger.cli.terminal.screen import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("round", type=int, metavar="ROUND-ID", help="the last round of the branch or pull request")
    add_reason_option(parser, required=True)


def run(options: Namespace) -> None:
    say(f"{backend.rounds.grant(options.round, options.reason)} may have one more round.")
