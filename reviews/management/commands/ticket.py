from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.actions.decisions.resolutions import mark_work_item
from reviews.actions.tickets import save_ticket
from reviews.config import load_config
from reviews.errors import NotFound
from reviews.management.base import (
    LedgerCommand,
    add_reason_option,
    add_repository_option,
    chosen_repository,
    read_text_file,
)
from reviews.models import Ticket, WorkItemMark
from reviews.queries.lookup import active_generation, find_ticket, ticket_text
from reviews.queries.seats.work import work_of
from reviews.rules.changes.criteria import read_criteria_file
from reviews.terminal.screen import Screen


class Command(LedgerCommand):
    help = "Show a ticket with its work items, write its text, or mark a work item."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        show = actions.add_parser("show", help="its seats, criteria and work items")
        write = actions.add_parser("set", help="write its text, creating it if need be")
        mark = actions.add_parser("mark", help="mark one of its work items")
        for action in (show, write, mark):
            action.add_argument("number", type=int, metavar="TICKET")
            add_repository_option(action)
        write.add_argument("--title")
        write.add_argument("--body", type=Path, metavar="FILE", help="its criteria are read from it")
        write.add_argument("--criteria", type=Path, metavar="FILE")
        write.add_argument("--reference", help="its name elsewhere, such as ABC-123")
        mark.add_argument("item", type=int, metavar="ITEM", help="the work item's number")
        mark.add_argument("state", type=lambda word: word.lower().replace("-", "_"), choices=WorkItemMark.Kind.values)
        add_reason_option(mark, "needed for waived")

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        repository = chosen_repository(actor, options["repo"])
        if options["action"] == "set":
            save_ticket(actor, repository, options["number"], **_text(options))
        ticket = find_ticket(repository, options["number"])
        if options["action"] == "mark":
            item = ticket.work_items.filter(number=options["item"]).first()
            if item is None:
                raise NotFound("unknown_work_item", f"Ticket {ticket.number} has no work item {options['item']}.")
            mark_work_item(actor, item, WorkItemMark.Kind(options["state"]), options["reason"])
        _print(ticket)


def _text(options: dict[str, Any]) -> dict[str, Any]:
    """None for what is to stay as it is."""
    limit = load_config().limits.diff_bytes
    body, criteria = (
        options[name] and read_text_file(options[name], limit, "diff_bytes") for name in ("body", "criteria")
    )
    read = {"body": body, "criteria": None if criteria is None else read_criteria_file(criteria)}
    return {"title": options["title"], "reference": options["reference"]} | read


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
