"""Run workers without the pages and the API."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_workers_option
from ledger.cli.terminal.screen import say


def add_arguments(parser: ArgumentParser) -> None:
    add_workers_option(parser, least=1)


def run(options: Namespace) -> None:
    backend.connect("create", publish=False)
    backend.service.work(options.workers, lambda: say(f"Ready for {options.workers} rounds at once. Ctrl-C stops."))
