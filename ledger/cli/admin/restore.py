"""Bring a backup into an empty ledger, on SQLite or PostgreSQL, and verify it."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.terminal.screen import say
from reviews.config import typed_path
from reviews.rules.text import counted, listed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="FILE", help="what `backup` wrote")


def run(options: Namespace) -> int:
    path = typed_path(options.path)
    backend.connect("create")
    rounds, taken_at, kept = backend.backups.restore(path)
    say(f"Restored {counted(rounds, 'round')}, as of {taken_at}.")
    if kept:
        say(f"Kept as they are here, though the backup's differ: {listed(kept)}.")
    if away := backend.repositories.elsewhere():
        say(f"A backup holds no git repository, and these are not on this host: {listed(away)}.")
    if problems := backend.records.verify(None, []).problems:
        say(f"It does not verify: {counted(len(problems), 'problem')}. `review-ledger verify` lists them.")
        return 1
    say("The ledger verifies.")
    return 0
