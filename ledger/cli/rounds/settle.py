"""Decide an escalated round: merge anyway, request the revision, hold, or abandon the change."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_reason_option, add_round_arguments
from ledger.cli.rounds.printing import print_record


def add_arguments(parser: ArgumentParser) -> None:
    add_round_arguments(parser)
    parser.add_argument("choice", type=str.lower, choices=["merge", "revise", "hold", "abandon"])
    add_reason_option(parser, required=True)


def run(options: Namespace) -> None:
    print_record(backend.rounds.settle(options.round, options.choice, options.reason), options.json)
