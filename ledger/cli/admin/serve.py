"""Serve the pages and the API, and run workers."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_workers_option, whole_number


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="where to listen (default: 127.0.0.1)")
    parser.add_argument(
        "--port", type=whole_number(0, 65535), default=8000, metavar="N", help="0 for any free one (default: 8000)"
    )
    add_workers_option(parser, least=0)
    parser.add_argument(
        "--threads",
        type=whole_number(1, 1000),
        default=8,
        metavar="N",
        help="requests worked on at once; one that waits for a round does not count (default: 8)",
    )


def run(options: Namespace) -> None:
    backend.connect("create", publish=False)
    backend.service.serve(options.host, options.port, options.workers, options.threads, _ready)


def _ready(address: str, link: str) -> None:
    print(f"Review Ledger is at {address}/ (Ctrl-C stops it)" + (link and f"\nSign in once with {link}"), flush=True)
