"""Answer for an earlier finding that no reviewer answered for."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_reason_option, add_round_arguments
from ledger.cli.rounds.printing import print_record


def add_arguments(parser: ArgumentParser) -> None:
    add_round_arguments(parser)
    parser.add_argument("finding", metavar="FINDING")
    parser.add_argument("answer", type=str.lower, choices=["accepted", "refused"])
    add_reason_option(parser, "what you saw", required=True)


def run(options: Namespace) -> None:
    record = backend.rounds.answer_audit(options.round, options.finding, options.answer == "accepted", options.reason)
    print_record(record, options.json)
