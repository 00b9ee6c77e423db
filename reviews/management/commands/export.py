from argparse import ArgumentParser
from typing import Any

from reviews.actions.local_user import local_actor
from reviews.formats.exports import MEDIA_TYPES
from reviews.management.base import LedgerCommand
from reviews.management.exported import write_out
from reviews.queries.exports import export_round
from reviews.queries.lookup import find_round


class Command(LedgerCommand):
    help = "Print a round's record."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("round", type=int, metavar="ROUND-ID")
        parser.add_argument("--format", choices=list(MEDIA_TYPES), default="md", type=str.lower)

    def handle(self, *args: str, **options: Any) -> None:
        write_out(export_round(find_round(local_actor(), options["round"]), options["format"]).chunks)
