from argparse import ArgumentParser
from typing import Any

from reviews.access import Actor
from reviews.actions.opening.retry import retry_round
from reviews.management.base import RoundCommand
from reviews.models import Round


class Command(RoundCommand):
    help = "Run the reviewers that did not report, and reuse the finished reports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--reviewer", default="", metavar="NAME", help="only this one")

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> Round:
        return retry_round(actor, round, options["reviewer"])
