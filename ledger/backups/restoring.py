import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connections, transaction
from django.db.models import Model

from ledger.backups import MANIFEST, SETTINGS, Manifest, Table, backed_up_models, member_of, own_migrations
from reviews.config import home
from reviews.errors import Conflict, Refusal
from reviews.models import Account, Repository

_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, ValidationError, NotImplementedError)
_BATCH_BYTES = 2_000_000


def restore_backup(path: Path) -> tuple[Manifest, list[str]]:
    """Into an empty ledger, in one transaction. Also gives the settings files that were not put back."""
    try:
        with ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            _refuse_other_release(manifest)
            settings = _settings_in(archive)
            with transaction.atomic():
                _make_room()
                _load(archive, manifest)
    except OSError as error:
        raise Refusal("unreadable_file", f"{path} cannot be read: {error.strerror}.") from None
    except (*_DAMAGE, IntegrityError) as error:
        cause = str(error).strip().split("\n")[0]
        raise Refusal("bad_backup", f"{path} is not a backup, or is damaged: {cause}. Nothing was restored.") from None
    except DataError as error:
        raise Refusal("bad_backup", f"The database refuses a value in {path}: {error}. Nothing was restored.") from None
    return manifest, [name for name, content in settings.items() if not _put_back(home() / name, content)]


def _refuse_other_release(manifest: Manifest) -> None:
    columns = {m._meta.db_table: {field.attname for field in m._meta.concrete_fields} for m in backed_up_models()}
    if manifest.migrations != own_migrations() or columns != {k: set(t.columns) for k, t in manifest.tables.items()}:
        raise Refusal(
            "other_release",
            f"The backup was taken by release {manifest.release}, whose tables differ from this one's."
            " Restore it with that release, and upgrade after that.",
        )


def _make_room() -> None:
    """A ledger that was only started holds the local user, who has nothing to lose."""
    in_use = Repository.objects.exists() or Account.objects.filter(is_bot=True).exists()
    if in_use or any(user.has_usable_password() for user in User.objects.all()):
        raise Conflict(
            "ledger_not_empty",
            "This ledger is in use, and a restore never overwrites."
            " Point REVIEW_LEDGER_HOME at a new folder, or DATABASE_URL at an empty database.",
        )
    # A session names its user by an id, which is about to be somebody else's.
    Session.objects.all().delete()
    for model in reversed(backed_up_models()):
        model._base_manager.all().delete()


def _load(archive: ZipFile, manifest: Manifest) -> None:
    """Foreign keys are checked at the commit, so the tables' order does not matter."""
    connection, models = connections["default"], backed_up_models()
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for model in models:
            table = manifest.tables[model._meta.db_table]
            by_name = {field.attname: field for field in model._meta.concrete_fields}
            fields = [by_name[column] for column in table.columns]
            names, places = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
            for batch in _batches(archive, model, table):
                rows = [
                    [f.get_db_prep_save(f.to_python(value), connection) for f, value in zip(fields, row, strict=True)]
                    for row in batch
                ]
                cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({places})", rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")


def _batches(archive: ZipFile, model: type[Model], table: Table) -> Iterator[list[Any]]:
    count = 0
    with archive.open(member_of(model)) as member:
        while lines := member.readlines(_BATCH_BYTES):
            count += len(lines)
            yield [json.loads(line) for line in lines]
    if count != table.rows:
        raise ValueError(f"{member_of(model)} has {count} rows of {table.rows}")


def _settings_in(archive: ZipFile) -> dict[str, bytes]:
    names = [name.removeprefix(SETTINGS) for name in archive.namelist() if name.startswith(SETTINGS)]
    files = [name for name in names if not name.endswith("/")]
    for name in files:
        if name != "config.toml" and (not name.startswith("policies/") or ".." in Path(name).parts):
            raise ValueError(f"'{name}' is not a settings file")
    return {name: archive.read(SETTINGS + name) for name in files}


def _put_back(path: Path, content: bytes) -> bool:
    """What the operator has already written here wins."""
    if path.exists():
        return path.read_bytes() == content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return True
