"""Take a leaked secret, given on standard input, out of every stored copy."""

import getpass
import sys
from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.files import read_named
from ledger.cli.options import add_reason_option
from ledger.cli.terminal.screen import say
from reviews.errors import Conflict
from reviews.formats.secret import Secret
from reviews.rules.text import counted, listed


def add_arguments(parser: ArgumentParser) -> None:
    add_reason_option(parser)
    parser.add_argument("--dry-run", action="store_true", help="only count the copies")


def run(options: Namespace) -> None:
    backend.connect()
    # Never an argument, which the shell's history and the process list would keep.
    secret = Secret(getpass.getpass("The secret (not shown): ") if sys.stdin.isatty() else read_named("-"))
    if options.dry_run:
        say(f"It is in {_rows(backend.records.copies_of(secret))}. Nothing was changed.")
        return
    rows, sealed_again = backend.records.redact(secret, options.reason)
    say(f"Redacted {_rows(rows)}." if rows else "No row holds that text.")
    if sealed_again:
        say(f"Sealed again: round {listed([str(id) for id in sealed_again], 20)}.")
    if not backend.records.wipe_free_space(list(rows)):
        message = "Old copies may linger in the database's files, which were busy or short of disk."
        raise Conflict("not_wiped", f"{message} Stop `serve` and run this again.")
    say("Backups, earlier exports, git history and comments on a forge are beyond the ledger. Revoke the secret.")


def _rows(numbers: dict[str, int]) -> str:
    kinds = ", ".join(f"{number:,} {name}" for name, number in numbers.items())
    return counted(sum(numbers.values()), "row") + (f" ({kinds})" if kinds else "")
