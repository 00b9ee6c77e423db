"""Leave a note on a finding. The next round's reviewers get it as a claim."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.seats.finding import add_finding_arguments
from ledger.cli.terminal.screen import say


def add_arguments(parser: ArgumentParser) -> None:
    add_finding_arguments(parser)
    parser.add_argument("text", metavar="TEXT")


def run(options: Namespace) -> None:
    key = backend.seats.note(options.repo, options.seat, options.finding, options.text)
    say(f"Your note on {key} is on the record.")
