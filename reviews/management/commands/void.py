from argparse import ArgumentParser
from typing import Any

from reviews.access import Actor
from reviews.actions.decisions.seats import void_round
from reviews.management.base import RoundCommand, add_reason_option
from reviews.models import Round


class Command(RoundCommand):
    help = "Take a round out of its seat's dossier and count."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_reason_option(parser, required=True)

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> None:
        void_round(actor, round, options["reason"])
