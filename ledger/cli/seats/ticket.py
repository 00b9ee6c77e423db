"""Show a ticket with its work items, write its text, or mark a work item."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger.cli import backend
from ledger.cli.files import read_text_file
from ledger.cli.options import add_reason_option, add_repository_option, ticket_option
from ledger.cli.terminal.screen import Screen
from reviews.rules.changes.criteria import read_criteria_file

_MARKS = ["open", "under_way", "blocked", "waived"]


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    show = actions.add_parser("show", help="its seats, criteria and work items")
    write = actions.add_parser("set", help="write its text, creating it if need be")
    mark = actions.add_parser("mark", help="mark one of its work items")
    for action in (show, write, mark):
        action.add_argument("number", type=ticket_option, metavar="TICKET")
        add_repository_option(action)
    write.add_argument("--title")
    write.add_argument("--body", type=Path, metavar="FILE", help="its criteria are read from it")
    write.add_argument("--criteria", type=Path, metavar="FILE")
    write.add_argument("--reference", help="its name elsewhere, such as ABC-123")
    mark.add_argument("item", type=int, metavar="ITEM", help="the work item's number")
    mark.add_argument("state", type=lambda word: word.lower().replace("-", "_"), choices=_MARKS)
    add_reason_option(mark, "needed for blocked and waived")


def run(options: Namespace) -> None:
    named = options.repo, options.number
    if options.action == "set":
        body = options.body and read_text_file(options.body)
        criteria = options.criteria and read_criteria_file(read_text_file(options.criteria))
        backend.seats.save(*named, title=options.title, reference=options.reference, body=body, criteria=criteria)
    elif options.action == "mark":
        backend.seats.mark_work_item(*named, options.item, options.state, options.reason)
    ticket = backend.seats.ticket(*named)
    with Screen() as screen:
        screen.line((f"Ticket {options.number}", "bold"), f" {ticket.reference} {ticket.title}".rstrip())
        screen.paragraph("Seats: " + (", ".join(ticket.seats) or "none yet"))
        if ticket.criteria:
            screen.heading("Acceptance criteria")
        for number, criterion in enumerate(ticket.criteria, 1):
            screen.paragraph(criterion, bullet=f"{number}. ")
        if ticket.work:
            screen.heading("Work items")
        screen.table(
            [str(item.number), state, f"{item.finding}, round {item.round}, of {item.parent}", item.title]
            for item, state in ticket.work
        )
