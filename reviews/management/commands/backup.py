from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from ledger.backups.writing import write_backup
from reviews.config import home, typed_path
from reviews.errors import Conflict, Refusal
from reviews.management.base import LedgerCommand
from reviews.rules.text import counted


class Command(LedgerCommand):
    help = "Write the ledger, its accounts and its settings to one file, also while it is being served."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            metavar="FILE",
            help="or a folder, to name it by the time (default: backups/ in the data folder)",
        )
        parser.add_argument("--force", action="store_true", help="replace the file if it exists")

    def handle(self, *args: str, **options: Any) -> None:
        # Not the current folder, which is often a checkout: a file of secrets would be one `git add` from a push.
        named = options["path"] or f"{home() / 'backups'}/"
        path = typed_path(named)
        if named.endswith("/"):
            _make_folder(path)
        if path.is_dir():
            path /= f"review-ledger-{timezone.now():%Y%m%dT%H%M%SZ}.zip"
        if path.exists() and not (options["force"] and path.is_file()):
            raise Conflict("file_exists", f"{path} exists. Name another file, or replace a plain file with --force.")
        tables = write_backup(path).tables
        rounds, rows = tables["reviews_round"].rows, sum(table.rows for table in tables.values())
        print(f"Wrote {path}: {counted(rounds, 'round')}, {counted(rows, 'row')}, {path.stat().st_size:,} bytes.")


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise Refusal("backup_failed", f"The folder {folder} cannot be made: {error.strerror}.") from None
