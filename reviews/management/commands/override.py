from argparse import ArgumentParser
from typing import Any

from reviews.access import Actor
from reviews.actions.decisions.verdicts import override_verdict
from reviews.management.base import RoundCommand, add_reason_option
from reviews.models import Round


class Command(RoundCommand):
    help = "Let one revision pass against its verdict, on the record."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_reason_option(parser, required=True)

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> None:
        override_verdict(actor, round, options["reason"])
