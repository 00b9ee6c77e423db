import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.apps import apps
from django.apps.registry import Apps
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from ledger.backups import DAMAGE, MANIFEST, SETTINGS, Manifest, Table, backed_up_models, member_of, own_migrations
from ledger.database import prepare_database
from ledger.home import SIGNING_KEYS
from reviews.config import home
from reviews.errors import Conflict, Refusal
from reviews.models import Account, Repository

_BATCH_BYTES = 2_000_000


def restore_backup(path: Path) -> tuple[Manifest, list[str]]:
    """Into an empty ledger, in one transaction. Also gives the settings files that were not put back.

    An earlier release's rows go into that release's tables, which then migrate as those of any upgraded ledger do.
    """
    connection = connections["default"]
    try:
        with ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            _refuse_newer_release(manifest)
            settings = _settings_in(archive)
            # SQLite can rebuild a table inside a transaction only if its checks were switched off before it.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _refuse_ledger_in_use()
                models = backed_up_models(_tables_as_of(manifest.migrations))
                _empty(models)
                _load(archive, manifest, models)
                connection.check_constraints()
    except OSError as error:
        raise Refusal("unreadable_file", f"{path} cannot be read: {error.strerror}.") from None
    except (*DAMAGE, IntegrityError) as error:
        cause = str(error).strip().split("\n")[0]
        raise Refusal("bad_backup", f"{path} is not a backup, or is damaged: {cause}. Nothing was restored.") from None
    except DataError as error:
        raise Refusal("bad_backup", f"The database refuses a value in {path}: {error}. Nothing was restored.") from None
    prepare_database()
    return manifest, [name for name, content in settings.items() if not _put_back(home() / name, content)]


def _refuse_newer_release(manifest: Manifest) -> None:
    if set(manifest.migrations) - set(own_migrations()):
        raise Refusal(
            "newer_backup",
            f"The backup was taken by a newer release of Review Ledger, {manifest.release}. Upgrade to restore it.",
        )


def _refuse_ledger_in_use() -> None:
    """A ledger that was only started holds the local user, who has nothing to lose."""
    in_use = Repository.objects.exists() or Account.objects.filter(is_bot=True).exists()
    if in_use or any(user.has_usable_password() for user in User.objects.all()):
        raise Conflict(
            "ledger_not_empty",
            "This ledger is in use, and a restore never overwrites."
            " Point REVIEW_LEDGER_HOME at a new folder, or DATABASE_URL at an empty database.",
        )


def _tables_as_of(migrations: list[str]) -> Apps:
    """The tables are made anew and not migrated backwards, which a migration of data need not allow."""
    if migrations == own_migrations():
        return apps
    connection = connections["default"]
    with connection.schema_editor() as editor:
        for model in apps.get_app_config("reviews").get_models():
            editor.delete_model(model)
    MigrationRecorder(connection).migration_qs.filter(app="reviews").delete()
    # Not the `migrate` command, which would end by guarding columns that these tables lack.
    return MigrationExecutor(connection).migrate([("reviews", name) for name in migrations]).apps


def _empty(models: list[type[Model]]) -> None:
    # A session names its user by an id, which is about to be somebody else's.
    Session.objects.all().delete()
    for model in reversed(models):
        model._base_manager.all().delete()


def _load(archive: ZipFile, manifest: Manifest, models: list[type[Model]]) -> None:
    """Foreign keys are checked afterwards, so the tables' order does not matter."""
    columns = {model._meta.db_table: {field.attname for field in model._meta.concrete_fields} for model in models}
    if columns != {name: set(table.columns) for name, table in manifest.tables.items()}:
        raise ValueError("its tables are not those of the release that it names")
    connection = connections["default"]
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # a migration leaves those that it adds immediate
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
        is_key = "/" not in name and fnmatchcase(name, SIGNING_KEYS)
        if not is_key and name != "config.toml" and (not name.startswith("policies/") or ".." in Path(name).parts):
            raise ValueError(f"'{name}' is not a settings file")
    return {name: archive.read(SETTINGS + name) for name in files}


def _put_back(path: Path, content: bytes) -> bool:
    """What the operator has already written here wins."""
    if path.exists():
        return path.read_bytes() == content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_bytes(content)
    return True
