from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reviews.access import Actor
from reviews.actions.decisions.submissions import add_addendum
from reviews.config import load_config
from reviews.management.base import RoundCommand, read_text_file
from reviews.models import Round


class Command(RoundCommand):
    help = "Add findings that a reviewer made later, and issue the verdict again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("reviewer", metavar="REVIEWER", help="one that reported in this round")
        parser.add_argument("file", type=Path, metavar="FILE", help="a report with the added findings")

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> None:
        raw = read_text_file(options["file"], load_config().limits.report_bytes, "report_bytes")
        add_addendum(actor, round, options["reviewer"], raw)
