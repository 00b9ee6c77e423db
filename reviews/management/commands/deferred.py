from argparse import ArgumentParser
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.actions.decisions.resolutions import decide_deferred
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.management.base import LedgerCommand, add_reason_option, add_repository_option, chosen_repository
from reviews.models import DeferralDecision
from reviews.queries.lookup import find_finding, find_seat
from reviews.queries.seats.work import deferred
from reviews.rules.text import counted
from reviews.terminal.screen import Screen


class Command(LedgerCommand):
    help = "List a repository's deferred findings, or promote, accept or carry one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "choice",
            nargs="?",
            choices=["list", *DeferralDecision.Choice.values],
            default="list",
            help="promote makes it a work item, accept lives with it, and carry keeps it listed",
        )
        parser.add_argument("seat", nargs="?", metavar="SEAT")
        parser.add_argument("finding", nargs="?", metavar="FINDING")
        add_reason_option(parser)
        add_repository_option(parser)

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        repository = chosen_repository(actor, options["repo"])
        if options["choice"] != "list":
            if not options["finding"]:
                raise Refusal("bad_options", f"Name the entry, as in: deferred {options['choice']} review/970 i1-F2")
            finding = find_finding(find_seat(repository, options["seat"]), options["finding"])
            decide_deferred(actor, finding, DeferralDecision.Choice(options["choice"]), options["reason"])
        entries = list(deferred([repository]).select_related("finding__seat__ticket"))
        limit = load_config().deferred_warning
        with Screen() as screen:
            screen.line((f"{repository.name} has {counted(len(entries), 'deferred finding')}.", "bold"))
            screen.table(
                [e.finding.seat.key, e.finding.key, e.severity, f"{e.created_at:%Y-%m-%d}", e.title] for e in entries
            )
            if len(entries) > limit:
                screen.line((f"Warning: more than {limit} are open. Promote or accept some.", "yellow"))
