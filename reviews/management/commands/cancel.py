from argparse import ArgumentParser
from typing import Any

from reviews.access import Actor
from reviews.actions.pipeline.cancel import cancel_round
from reviews.management.base import RoundCommand, add_reason_option
from reviews.models import Round


class Command(RoundCommand):
    help = "Cancel a round that is running or waiting for triage."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_reason_option(parser)

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> None:
        cancel_round(actor, round, options["reason"])
