import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.errors import Refusal
from reviews.formats.exports import MEDIA_TYPES, record_schema
from reviews.management.base import LedgerCommand, chosen_repository
from reviews.management.exported import write_out
from reviews.management.filters import add_filter_options, any_filter, selection_of
from reviews.models import Ticket
from reviews.queries.exports import export_dossier, export_round, export_selection, work_item_files
from reviews.queries.lookup import find_round, find_seat, find_ticket


class Command(LedgerCommand):
    help = "Print a round's record, a dossier or a date range, or write a ticket's work items."

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group()
        what.add_argument("round", type=int, nargs="?", metavar="ROUND-ID")
        what.add_argument("--dossier", metavar="SEAT", help="such as review/970")
        what.add_argument("--work-items", type=int, metavar="TICKET", help="a Markdown file each, written to --into")
        what.add_argument("--schema", action="store_true", help="the JSON schema of a round record")
        parser.add_argument("--format", choices=list(MEDIA_TYPES), default="md", type=str.lower)
        parser.add_argument("--into", type=Path, metavar="FOLDER", help="for work items")
        add_filter_options(parser)

    def needs_database(self, options: dict[str, Any]) -> bool:
        return not options["schema"]

    def handle(self, *args: str, **options: Any) -> None:
        if options["schema"]:
            print(json.dumps(record_schema(), indent=1))
            return
        actor, format = local_actor(), options["format"]
        named = any(options[name] is not None for name in ("round", "dossier", "work_items"))
        if any_filter(options | {"repo": None}) if named else not any_filter(options):
            raise Refusal(
                "bad_options", "Name a round, a --dossier or --work-items, or else give filters such as --since."
            )
        if (options["work_items"] is None) != (options["into"] is None):
            raise Refusal("bad_options", "--work-items and --into go together. Other exports go to standard output.")
        if options["round"] is not None:
            write_out(export_round(find_round(actor, options["round"]), format).chunks)
        elif options["dossier"] is not None:
            seat = find_seat(chosen_repository(actor, options["repo"]), options["dossier"])
            write_out(export_dossier(seat, format).chunks)
        elif options["work_items"] is not None:
            _write_work_items(
                find_ticket(chosen_repository(actor, options["repo"]), options["work_items"]), options["into"]
            )
        else:
            write_out(export_selection(selection_of(actor, options), format).chunks)


def _write_work_items(ticket: Ticket, folder: Path) -> None:
    files = dict(work_item_files(ticket))
    if not files:
        print(f"Ticket {ticket.number} has no work items.")
    try:
        for name, text in files.items():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
            print(folder / name)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Refusal("unwritable_folder", f"{folder} cannot be written to: {error.strerror}.") from None
