"""Let one revision pass against its verdict, on the record."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_reason_option, add_round_arguments
from ledger.cli.rounds.printing import print_record


def add_arguments(parser: ArgumentParser) -> None:
    add_round_arguments(parser)
    add_reason_option(parser, required=True)


def run(options: Namespace) -> None:
    print_record(backend.rounds.override(options.round, options.reason), options.json)
