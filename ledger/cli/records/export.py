"""Print a round's record, a dossier or a date range, or write a ticket's work items or an audit pack."""

import base64
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger.cli import backend
from ledger.cli.options import add_filter_options, given_filters, ticket_option
from ledger.cli.terminal.screen import print_json, say, write_out
from reviews.config import typed_path
from reviews.errors import Refusal
from reviews.formats.exports import MEDIA_TYPES, record_schema
from reviews.rules.quarters import quarter_dates


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("round", type=int, nargs="?", metavar="ROUND-ID")
    what.add_argument("--dossier", metavar="SEAT", help="such as review/970")
    what.add_argument(
        "--work-items", type=ticket_option, metavar="TICKET", help="a Markdown file each, written to --into"
    )
    what.add_argument("--audit-pack", metavar="FILE", help="a signed zip file of a --quarter, for an auditor")
    what.add_argument("--schema", action="store_true", help="the JSON schema of a round record")
    parser.add_argument(
        "--format",
        choices=list(MEDIA_TYPES),
        default="md",
        type=str.lower,
        help="`tickets` gives the ticket recommendations, ready to file, and `intoto` a round's signed verdict",
    )
    parser.add_argument("--into", type=Path, metavar="FOLDER", help="for work items")
    parser.add_argument("--quarter", metavar="YEAR-QN", help="such as 2025-Q1, in place of --since and --until")
    add_filter_options(parser)


def run(options: Namespace) -> None:
    if options.schema:
        print_json(record_schema())
        return
    filters, format = given_filters(options), options.format
    if options.quarter is not None:
        if filters.keys() & {"since", "until"}:
            raise Refusal("bad_options", "Give --quarter, or --since and --until, but not both.")
        filters |= quarter_dates(options.quarter)
    if options.audit_pack is not None:
        _write_pack(typed_path(options.audit_pack), filters, options.time_zone)
        return
    named = (options.round, options.dossier, options.work_items) != (None, None, None)
    if filters.keys() - {"repo"} if named else not filters:
        raise Refusal("bad_options", "Name a round, a --dossier or --work-items, or else give filters such as --since.")
    if (options.work_items is None) != (options.into is None):
        raise Refusal("bad_options", "--work-items and --into go together. Other exports go to standard output.")
    if options.round is not None:
        write_out(backend.records.export_round(options.round, format), sealed=True)
    elif options.dossier is not None:
        write_out(backend.records.export_dossier(options.repo, options.dossier, format), sealed=True)
    elif options.work_items is None:
        write_out(backend.records.export_range(filters, options.time_zone, format), sealed=True)
    elif files := backend.records.work_item_files(options.repo, options.work_items):
        _write(files, options.into)
        say(*(str(options.into / name) for name in files))
    else:
        say(f"Ticket {options.work_items} has no work items.")


def _write_pack(path: Path, filters: dict[str, str], zone: str | None) -> None:
    if path.exists():
        raise Refusal("file_exists", f"{path} exists. Name a new file, such as audit.zip.")
    pack = base64.b64decode(backend.records.audit_pack(filters, zone))
    try:
        with path.open("xb") as file:
            file.write(pack)
    except OSError as error:
        raise Refusal("unwritable_file", f"{path} cannot be written: {error.strerror}.") from None
    say(f"Wrote {path}. Unzip it, and open report.html. `review-ledger key` prints the key that checks it.")


def _write(files: dict[str, str], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / Path(name).name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise Refusal("unwritable_folder", f"{folder} cannot be written to: {error.strerror}.") from None
