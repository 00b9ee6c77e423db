"""Which database is used, and making it ready on first use."""

import fcntl
import os
import pkgutil
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ledger.home import DATABASE, close_to_others, data_folder, with_side_files
from reviews.config import home
from reviews.errors import Refusal

_MIGRATION_LOCK = 0x4C6564676572  # any number will do, if every host uses the same
_OWN_TABLES = {"reviews_chain", "reviews_entry", "reviews_round", "reviews_seat"}
# The tables of extensions, such as PostGIS, are nobody's data.
_POSTGRESQL_TABLES = """
    SELECT CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p') AND nspname !~ '^(pg_|information_schema$)'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
"""


def database_settings(url: str) -> dict[str, Any]:
    embedded: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": home() / DATABASE}
    database: dict[str, Any] = (_parse(url) if url else embedded) | {"CONN_MAX_AGE": 60}
    if database["ENGINE"] == embedded["ENGINE"]:
        # Without IMMEDIATE, a transaction that reads and then writes fails at once when another has written.
        return database | {"ENGINE": "ledger.sqlite", "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 60}}
    return database | {"CONN_HEALTH_CHECKS": True, "OPTIONS": {"connect_timeout": 10, **database.get("OPTIONS", {})}}


def _parse(url: str) -> dict[str, Any]:
    import dj_database_url

    try:
        database = dict(dj_database_url.parse(url))
    except ValueError:
        database = {}
    if database.get("ENGINE") not in ("django.db.backends.postgresql", "django.db.backends.sqlite3"):
        # The value is not repeated: it may hold a password.
        raise Refusal("bad_environment", "DATABASE_URL is not of the form postgres://USER:PASSWORD@HOST:PORT/NAME.")
    if not database.get("NAME"):
        raise Refusal("bad_environment", "DATABASE_URL names no database. End it with /NAME.")
    return database


def database_files() -> list[Path]:
    """SQLite's file and its side files, whether they exist or not. PostgreSQL has none."""
    database = database_settings(os.environ.get("DATABASE_URL", ""))
    return with_side_files(Path(database["NAME"])) if database["ENGINE"] == "ledger.sqlite" else []


@contextmanager
def open_ledger(if_missing: str) -> Iterator[bool]:
    """Sets Django up, and gives whether there is a ledger. A missing one is made only for "create"."""
    import django
    from django.db import InterfaceError, OperationalError, connections

    from reviews.outages import explain_outage

    exists = find_ledger(create=if_missing == "create")
    if not exists and if_missing == "refuse":
        named = os.environ.get("DATABASE_URL")
        place, variable = ("the database that DATABASE_URL names", "it") if named else (home(), "REVIEW_LEDGER_HOME")
        how = "`review-ledger review` or `repo add` starts a new one."
        raise Refusal("no_ledger", f"There is no ledger in {place}. Check {variable}. {how}")
    if not exists:
        # With these, loading the settings writes nothing.
        os.environ.update(DATABASE_URL="sqlite://:memory:", REVIEW_LEDGER_SECRET_KEY=secrets.token_hex())
    django.setup()
    try:
        if exists:
            prepare_database()
        yield exists
    except (OperationalError, InterfaceError) as error:
        raise Refusal("database", explain_outage(error)) from None
    finally:
        # Until SQLite's last connection closes, the newest writes are beside the database file and not in it.
        connections.close_all()


def find_ledger(*, create: bool) -> bool:
    """Refuses somebody else's database. It runs before Django's settings are loaded, which would write a secret."""
    url, files = os.environ.get("DATABASE_URL", ""), database_files()
    tables = _tables(database_settings(url), files)
    if not (exists := tables >= _OWN_TABLES) and tables and url:
        # A developer's shell often has DATABASE_URL set for the project under review.
        raise Refusal(
            "foreign_database",
            f"DATABASE_URL names a database that holds other tables, such as '{min(tables)}', and no ledger."
            " Unset it, or give Review Ledger a database of its own.",
        )
    if exists or create:
        data_folder()
        close_to_others(files)
    return exists or create


def _tables(database: dict[str, Any], files: list[Path]) -> set[str]:
    from reviews.outages import explain_outage

    faults: type[Exception] = sqlite3.Error
    try:
        if files and not os.path.exists(files[0]):
            return set()
        if files:
            with closing(sqlite3.connect(files[0], timeout=60)) as file:
                return {name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        import psycopg

        faults = psycopg.Error
        place = {key.lower(): database[key] for key in ("USER", "PASSWORD", "HOST", "PORT") if database.get(key)}
        with psycopg.connect(dbname=database["NAME"], **place | database["OPTIONS"]) as server:
            return {name for (name,) in server.execute(_POSTGRESQL_TABLES)}
    except faults as error:
        wrapped = RuntimeError(error)  # as Django hands a driver's error on
        wrapped.__cause__ = error
        raise Refusal("database", explain_outage(wrapped)) from None


def prepare_database() -> None:
    from django.core.management import call_command
    from django.db import ProgrammingError, connection, transaction

    from reviews.models.guards import install_guards, unguarded_tables

    if _sqlite_is_ready() and not _unapplied_migrations() and not unguarded_tables():
        return
    try:
        with _alone():
            if connection.vendor == "sqlite":
                # It stays in the file. Of two processes that set it at once, one would fail without waiting.
                connection.cursor().execute("PRAGMA journal_mode=WAL")
            if _unapplied_migrations():
                # All or nothing: another process would take half of the tables for somebody else's. SQLite can
                # rebuild a table inside a transaction only if its checks were switched off before it.
                is_new = not connection.introspection.table_names()
                with connection.constraint_checks_disabled(), transaction.atomic() if is_new else nullcontext():
                    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            elif unguarded_tables():
                install_guards()
    except ProgrammingError as error:
        cause = str(error).strip().split("\n")[0]
        raise Refusal(
            "database", f"The tables cannot be made: {cause}. Use an empty database that the role owns."
        ) from None


def shipped_migrations() -> set[tuple[str, str]]:
    """Names only: loading the migrations themselves would slow every command."""
    from django.apps import apps

    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([os.path.join(app.path, "migrations")])
    }


def _sqlite_is_ready() -> bool:
    from django.db import connection

    return connection.vendor != "sqlite" or connection.cursor().execute("PRAGMA journal_mode").fetchone() == ("wal",)


def _unapplied_migrations() -> bool:
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    shipped, applied = shipped_migrations(), set(MigrationRecorder(connection).applied_migrations())
    if "reviews" in {app for app, _ in applied - shipped}:
        raise Refusal(
            "newer_ledger", "This ledger was written by a newer release of Review Ledger. Upgrade to open it."
        )
    return bool(shipped - applied)


@contextmanager
def _alone() -> Iterator[None]:
    """Hosts share no disk, so on PostgreSQL the lock is the server's."""
    from django.db import connection

    if connection.vendor == "sqlite":
        with (data_folder() / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()
