import sys
from argparse import ArgumentParser
from typing import Any

from ledger.backups.restoring import restore_backup
from reviews.config import typed_path
from reviews.management.base import LedgerCommand
from reviews.models import Repository
from reviews.queries.rounds.checkouts import repository_git
from reviews.queries.verify import verify_ledger
from reviews.rules.text import counted, inert, listed


class Command(LedgerCommand):
    help = "Bring a backup into an empty ledger, on SQLite or PostgreSQL, and verify it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", help="what `backup` wrote")

    def handle(self, *args: str, **options: Any) -> None:
        manifest, kept = restore_backup(typed_path(options["path"]))
        said = [f"Restored {counted(manifest.tables['reviews_round'].rows, 'round')}, as of {manifest.taken_at}."]
        if kept:
            said.append(f"Kept as they are here, though the backup's differ: {listed(kept)}.")
        if away := [one.name for one in Repository.objects.exclude(git_dir="") if not repository_git(one)]:
            said.append(f"A backup holds no git repository, and these are not on this host: {listed(away)}.")
        if problems := verify_ledger():
            said.append(f"It does not verify: {counted(len(problems), 'problem')}. `review-ledger verify` lists them.")
        print("\n".join(map(inert, said if problems else [*said, "The ledger verifies."])), flush=True)
        sys.exit(1 if problems else 0)
