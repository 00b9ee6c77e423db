from argparse import ArgumentParser
from typing import Any

from reviews.access import visible_repositories
from reviews.actions.admin.local_user import local_actor
from reviews.management.base import LedgerCommand, add_repository_option, chosen_repository
from reviews.queries.verify import present_checkpoints


class Command(LedgerCommand):
    help = "Print where each journal ends now, to keep elsewhere for `verify --checkpoint`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_repository_option(parser, default="all")

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        chosen = [chosen_repository(actor, options["repo"])] if options["repo"] else visible_repositories(actor)
        for mark in present_checkpoints(chosen):
            print(mark)
