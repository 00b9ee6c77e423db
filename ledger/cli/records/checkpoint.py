"""Print where each journal ends now, to keep elsewhere for `verify --checkpoint`."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_repository_option


def add_arguments(parser: ArgumentParser) -> None:
    add_repository_option(parser, default="all")


def run(options: Namespace) -> None:
    for mark in backend.records.checkpoints(options.repo):
        print(mark)
