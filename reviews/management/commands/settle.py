from argparse import ArgumentParser
from typing import Any

from reviews.access import Actor
from reviews.actions.decisions.verdicts import settle_escalation
from reviews.management.base import RoundCommand, add_reason_option
from reviews.models import Round


class Command(RoundCommand):
    help = "Decide an escalated round: merge anyway, request the revision, or hold."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("choice", type=str.lower, choices=["merge", "revise", "hold"])
        add_reason_option(parser, required=True)

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> None:
        settle_escalation(actor, round, options["choice"], options["reason"])
