"""Triggers that make the database refuse to change or delete a fact."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

from reviews.models.base import Fact
from reviews.models.journal import Entry, RedactionPermit

_MESSAGE = "the ledger is append-only"
_NOT_REDACTING = f"NOT EXISTS (SELECT 1 FROM {RedactionPermit._meta.db_table})"
_POSTGRESQL_FUNCTION = f"""
CREATE FUNCTION reviews_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_ARGV[0] = 'redactable' AND NOT ({_NOT_REDACTING}) THEN RETURN NEW; END IF;
    RAISE integrity_constraint_violation USING MESSAGE = '{_MESSAGE}';
END $$"""


def fact_models() -> list[type[Fact]]:
    return [model for model in apps.get_app_config("reviews").get_models() if issubclass(model, Fact)]


def install_guards(using: str = "default", **signal: Any) -> None:
    """Runs after every migration, since SQLite drops a table's triggers whenever it rebuilds the table."""
    connection = connections[using]
    tables = connection.introspection.table_names()
    with transaction.atomic(using), connection.cursor() as cursor:
        remove_guards(using)
        if connection.vendor == "postgresql":
            cursor.execute(_POSTGRESQL_FUNCTION)
        for model in _guarded_models():
            for statement in _triggers(model, connection) if model._meta.db_table in tables else ():
                cursor.execute(statement)


def remove_guards(using: str = "default", **signal: Any) -> None:
    connection = connections[using]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("DROP FUNCTION IF EXISTS reviews_refuse CASCADE")
        else:
            for name in _installed(connection):
                cursor.execute(f'DROP TRIGGER "{name}"')


def unguarded_tables(using: str = "default") -> list[str]:
    installed = _installed(connections[using])
    tables = [model._meta.db_table for model in _guarded_models()]
    return [table for table in tables if not {f"guard_{table}_update", f"guard_{table}_delete"} <= installed]


def _guarded_models() -> list[type[Model]]:
    return [*fact_models(), Entry]


def _installed(connection: BaseDatabaseWrapper) -> set[str]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D' AND pg_table_is_visible(tgrelid)")
        else:
            cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        return {name for (name,) in cursor.fetchall() if name.startswith("guard_reviews_")}


def _triggers(model: type[Model], connection: BaseDatabaseWrapper) -> Iterator[str]:
    table = model._meta.db_table
    changing = (*model.lifecycle, *model.volatile) if issubclass(model, Fact) else ()
    fixed = ", ".join(f'"{field.column}"' for field in model._meta.concrete_fields if field.name not in changing)
    for name, event in (("update", f"UPDATE OF {fixed}"), ("delete", "DELETE"), ("truncate", "TRUNCATE")):
        start = f"CREATE TRIGGER guard_{table}_{name} BEFORE {event} ON {table}"
        redactable = name == "update" and model is not Entry
        if connection.vendor == "postgresql":
            each = "STATEMENT" if name == "truncate" else "ROW"
            mode = "redactable" if redactable else "never"
            yield f"{start} FOR EACH {each} EXECUTE FUNCTION reviews_refuse('{mode}')"
        elif name != "truncate":
            condition = f"WHEN {_NOT_REDACTING}" if redactable else ""
            yield f"{start} {condition} BEGIN SELECT RAISE(ABORT, '{_MESSAGE}'); END"
