"""Add findings that a reviewer made later, and issue the verdict again."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger.cli import backend
from ledger.cli.files import read_text_file
from ledger.cli.options import add_round_arguments
from ledger.cli.rounds.printing import print_record


def add_arguments(parser: ArgumentParser) -> None:
    add_round_arguments(parser)
    parser.add_argument("reviewer", metavar="REVIEWER", help="one that reported in this round")
    parser.add_argument("file", type=Path, metavar="FILE", help="a report with the added findings")


def run(options: Namespace) -> None:
    record = backend.rounds.add_addendum(options.round, options.reviewer, read_text_file(options.file, "report_bytes"))
    print_record(record, options.json)
