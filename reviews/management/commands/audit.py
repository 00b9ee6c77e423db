from argparse import ArgumentParser
from typing import Any

from reviews.access import Actor
from reviews.actions.decisions.verdicts import answer_audit
from reviews.management.base import RoundCommand, add_reason_option
from reviews.models import Round


class Command(RoundCommand):
    help = "Answer for an earlier finding that no reviewer answered for."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("finding", metavar="FINDING")
        parser.add_argument("answer", type=str.lower, choices=["accepted", "refused"])
        add_reason_option(parser, "what you saw", required=True)

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> None:
        answer_audit(actor, round, options["finding"], options["answer"] == "accepted", options["reason"])
