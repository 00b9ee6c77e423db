"""Which file a backup goes to, and what it may replace."""

import json
from pathlib import Path
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.utils import timezone

from ledger.backups import DAMAGE, MANIFEST, member_of
from ledger.backups.restoring import restore_backup
from ledger.backups.writing import write_backup
from ledger.database import database_files
from reviews.config import home, typed_path
from reviews.errors import Conflict, Refusal
from reviews.models import Chain, Entry
from reviews.queries.verify import verify_ledger


def back_up(named: str, *, force: bool) -> tuple[Path, int, int]:
    """Gives the file, and the number of rounds and of rows in it."""
    path = typed_path(named)
    try:
        if named.endswith("/"):
            path.mkdir(mode=0o700, exist_ok=True)
        if path.is_dir():
            path /= f"review-ledger-{timezone.now():%Y%m%dT%H%M%SZ}.zip"
        if _is_live(path):
            raise Conflict("live_file", f"{path} belongs to a live database or to the ledger. Name another file.")
        if path.exists() and not (force and path.is_file()):
            raise Conflict("file_exists", f"{path} exists. Name another file, or replace a plain file with --force.")
        if path.exists() and (loss := _loss_by_replacing(path)):
            raise Conflict("better_backup", f"{path} is kept, since {loss}. Name another file, or delete that one.")
        tables = write_backup(path).tables
    except OSError as error:
        raise Refusal("backup_failed", f"The backup {path} was not written: {error.strerror}.") from None
    return path, tables["reviews_round"].rows, sum(table.rows for table in tables.values())


def restore(path: Path) -> tuple[int, str, list[str]]:
    """Gives the number of rounds, when the backup was taken, and the settings files that were not put back."""
    manifest, kept = restore_backup(path)
    return manifest.tables["reviews_round"].rows, manifest.taken_at, kept


def _is_live(path: Path) -> bool:
    """Side files count while they do not exist too, and so does any other SQLite database."""
    own = [*database_files(), *(home() / name for name in ("secret", "config.toml", "migrate.lock", "policies"))]
    own += home().glob("*.pem")
    if any(path.resolve().is_relative_to(one.resolve()) for one in own):
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0" or path.name.endswith(("-wal", "-shm", "-journal"))


def _loss_by_replacing(path: Path) -> str:
    """Empty where the ledger verifies and goes on from the file's journals, or where the file is no backup."""
    try:
        with ZipFile(path) as archive:
            tables = json.loads(archive.read(MANIFEST))["tables"]  # read loosely, as a later release may add to it
            at, people = tables[Chain._meta.db_table]["columns"].index("hash"), tables["auth_user"]["rows"]
            hashes = {json.loads(row)[at] for row in archive.read(member_of(Chain)).splitlines()} - {""}
    except DAMAGE:
        return ""
    if Entry.objects.filter(hash__in=hashes).count() < len(hashes) or User.objects.count() < people:
        return "it holds records that this ledger lacks. Check REVIEW_LEDGER_HOME and DATABASE_URL"
    return "this ledger does not verify. `review-ledger verify` says why" if verify_ledger() else ""
