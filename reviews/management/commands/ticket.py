from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reviews.actions.local_user import local_actor
from reviews.actions.resolutions import mark_work_item
from reviews.actions.tickets import save_ticket
from reviews.config import load_config
from reviews.errors import NotFound, Refusal
from reviews.management.base import (
    LedgerCommand,
    add_reason_option,
    add_repository_option,
    chosen_repository,
    read_text_file,
)
from reviews.models import Ticket, WorkItemMark
from reviews.queries.lookup import active_generation, find_ticket, ticket_text
from reviews.queries.work import work_of
from reviews.rules.criteria import read_criteria_file
from reviews.terminal.screen import Screen


class Command(LedgerCommand):
    help = "Show a ticket with its work items, write its text, or mark a work item."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", type=int, metavar="NUMBER", help="created if any text is given")
        parser.add_argument("--title")
        parser.add_argument("--body", type=Path, metavar="FILE", help="its criteria are read from it")
        parser.add_argument("--criteria", type=Path, metavar="FILE")
        parser.add_argument("--reference", help="its name elsewhere, such as ABC-123")
        parser.add_argument(
            "--mark",
            nargs=2,
            metavar=("ITEM", "STATE"),
            help=f"a work item's number, and {' or '.join(WorkItemMark.Kind)}",
        )
        add_reason_option(parser, "needed for waived")
        add_repository_option(parser)

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        repository = chosen_repository(actor, options["repo"])
        limit = load_config().limits.diff_bytes
        body, criteria = (
            options[name] and read_text_file(options[name], limit, "diff_bytes") for name in ("body", "criteria")
        )
        text = {"title": options["title"], "reference": options["reference"], "body": body}
        text["criteria"] = None if criteria is None else read_criteria_file(criteria)
        if any(value is not None for value in text.values()):
            save_ticket(actor, repository, options["number"], **text)
        ticket = find_ticket(repository, options["number"])
        if options["mark"]:
            number, state = options["mark"][0], options["mark"][1].lower().replace("-", "_")
            item = next((item for item in ticket.work_items.all() if str(item.number) == number), None)
            if item is None:
                raise NotFound("unknown_work_item", f"Ticket {ticket.number} has no work item {number}.")
            if state not in WorkItemMark.Kind.values:
                raise Refusal("bad_options", f"A work item is marked {' or '.join(WorkItemMark.Kind)}.")
            mark_work_item(actor, item, WorkItemMark.Kind(state), options["reason"])
        _print(ticket)


def _print(ticket: Ticket) -> None:
    text = ticket_text(ticket)
    with Screen() as screen:
        screen.line((f"Ticket {ticket.number}", "bold"), f" {text.reference} {text.title}".rstrip())
        screen.paragraph(
            "Seats: " + (", ".join(active_generation(seat).key for seat in ticket.seats.all()) or "none yet")
        )
        if text.criteria:
            screen.heading("Acceptance criteria")
        for number, criterion in enumerate(text.criteria, 1):
            screen.paragraph(criterion, bullet=f"{number}. ")
        if work := work_of(ticket):
            screen.heading("Work items")
            screen.table(
                [
                    str(w.item.number),
                    w.state,
                    f"{w.item.finding.key}, round {w.item.round.number}, of {w.item.parent}",
                    w.item.title,
                ]
                for w in work
            )
