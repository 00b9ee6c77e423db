"""Run the reviewers that did not report, and reuse the finished reports."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_round_arguments
from ledger.cli.rounds.printing import print_record


def add_arguments(parser: ArgumentParser) -> None:
    add_round_arguments(parser)
    parser.add_argument("--reviewer", default="", metavar="NAME", help="only this one")


def run(options: Namespace) -> None:
    print_record(backend.rounds.retry(options.round, options.reviewer), options.json)
