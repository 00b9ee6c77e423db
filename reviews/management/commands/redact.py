import getpass
import sys
from argparse import ArgumentParser
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.actions.decisions.redaction import find_copies, redact, wipe_free_space
from reviews.errors import Conflict
from reviews.formats.secret import Secret
from reviews.management.base import LedgerCommand, add_reason_option
from reviews.management.exported import read_named
from reviews.rules.text import counted, listed


class Command(LedgerCommand):
    help = "Take a leaked secret, given on standard input, out of every stored copy."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_reason_option(parser)
        parser.add_argument("--dry-run", action="store_true", help="only count the copies")

    def handle(self, *args: str, **options: Any) -> None:
        # Never an argument, which the shell's history and the process list would keep.
        secret = Secret(getpass.getpass("The secret (not shown): ") if sys.stdin.isatty() else read_named("-"))
        if options["dry_run"]:
            copies = find_copies(local_actor(), secret)
            print(
                f"It is in {_rows({model.__name__: len(ids) for model, ids in copies.items()})}. Nothing was changed."
            )
            return
        done = redact(local_actor(), secret, options["reason"])
        print(f"Redacted {_rows(done.rows)}." if done.rows else "No row holds that text.")
        if done.sealed_again:
            print(f"Sealed again: round {listed([str(pk) for pk in done.sealed_again], 20)}.")
        if not wipe_free_space(list(done.rows)):
            message = "Old copies may linger in the database's files, which were busy or short of disk."
            raise Conflict("not_wiped", f"{message} Stop `serve` and run this again.")
        print("Backups, earlier exports, git history and comments on a forge are beyond the ledger. Revoke the secret.")


def _rows(numbers: dict[str, int]) -> str:
    kinds = ", ".join(f"{number:,} {name}" for name, number in numbers.items())
    return counted(sum(numbers.values()), "row") + (f" ({kinds})" if kinds else "")
