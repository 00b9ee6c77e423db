"""A backup is a zip file that does not depend on the database: a manifest, a file of JSON lines for each table, and
the operator's settings with the signing key."""

import zlib
from zipfile import BadZipFile

from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.db.models import Model

from ledger.database import shipped_migrations
from reviews.rules.values import Value

MANIFEST, SETTINGS = "manifest.json", "settings/"
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, ValidationError, NotImplementedError)


class Table(Value):
    columns: list[str]
    rows: int


class Manifest(Value):
    release: str
    taken_at: str
    migrations: list[str]  # they say what shape its tables have
    tables: dict[str, Table]


def backed_up_models(apps: Apps) -> list[type[Model]]:
    """Not sessions, and not the queue: people sign in again, and the sweeper wakes what was running."""
    return [apps.get_model("auth", "User"), *apps.get_app_config("reviews").get_models(include_auto_created=True)]


def own_migrations() -> list[str]:
    return sorted(name for app, name in shipped_migrations() if app == "reviews")


def member_of(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"
