"""Which database is used, and making it ready on first use."""

import fcntl
import os
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ledger.home import data_folder
from reviews.errors import Refusal

_MIGRATION_LOCK = 0x4C6564676572  # any number will do, if every host uses the same


def database_settings(url: str) -> dict[str, Any]:
    embedded: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": data_folder() / "ledger.sqlite3"}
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


def prepare_database() -> None:
    from django.core.management import call_command
    from django.db import ProgrammingError, connection

    from reviews.models.guards import install_guards, unguarded_tables

    if _sqlite_is_ready() and not _unapplied_migrations() and not unguarded_tables():
        return
    try:
        with _alone():
            if connection.vendor == "sqlite":
                # It stays in the file. Of two processes that set it at once, one would fail without waiting.
                connection.cursor().execute("PRAGMA journal_mode=WAL")
            if _unapplied_migrations():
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
    strangers = {app for app, _ in applied - shipped}
    if "reviews" in strangers:
        raise Refusal(
            "newer_ledger", "This ledger was written by a newer release of Review Ledger. Upgrade to open it."
        )
    # A developer's shell often has DATABASE_URL set for the project under review.
    if others := sorted(strangers - {app for app, _ in shipped}):
        raise Refusal(
            "foreign_database",
            f"DATABASE_URL names the database of another Django project (with the app '{others[0]}')."
            " Unset it, or give Review Ledger a database of its own.",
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
