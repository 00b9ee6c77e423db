from argparse import ArgumentParser
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.actions.decisions.seats import grant_round
from reviews.management.base import LedgerCommand, add_reason_option
from reviews.queries.lookup import find_round


class Command(LedgerCommand):
    help = "Grant one round more than the cap."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("round", type=int, metavar="ROUND-ID", help="the last round of the branch or pull request")
        add_reason_option(parser, required=True)

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        round = find_round(actor, options["round"])
        grant_round(actor, round, options["reason"])
        print(f"{round.generation.key} may have one more round.")
