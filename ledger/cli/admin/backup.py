"""Write the ledger, its accounts and its settings to one file, also while it is being served."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.terminal.screen import say
from reviews.config import home
from reviews.rules.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        metavar="FILE",
        help="or a folder, to name it by the time (default: the data folder's backups/)",
    )
    parser.add_argument("--force", action="store_true", help="replace the file, unless the ledger would lose by it")


def run(options: Namespace) -> None:
    # Not the current folder, which is often a checkout: a file of secrets would be one `git add` from a push.
    path, rounds, rows = backend.backups.back_up(options.path or f"{home() / 'backups'}/", force=options.force)
    say(f"Wrote {path}: {counted(rounds, 'round')}, {counted(rows, 'row')}, {path.stat().st_size:,} bytes.")
