"""Print where each journal ends now, to keep elsewhere for `verify --checkpoint`."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_repository_option


def add_arguments(parser: ArgumentParser) -> None:
    add_repository_option(parser, default="all")
    parser.add_argument("--signed", action="store_true", help="each in an envelope, for `verify FILE --key PEM` too")


def run(options: Namespace) -> None:
    lines = backend.records.signed_checkpoints if options.signed else backend.records.checkpoints
    for line in lines(options.repo):
        print(line)
