"""The data folder, made ready on first use."""

import fcntl
import os
import pkgutil
import secrets
import tempfile
from pathlib import Path

from reviews.config import home, load_config
from reviews.errors import Refusal


def data_folder() -> Path:
    folder = home()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None
    return folder


def secret_key() -> str:
    """Generated once. Hosts that share a database share one through REVIEW_LEDGER_SECRET_KEY."""
    if given := os.environ.get("REVIEW_LEDGER_SECRET_KEY"):
        return given
    path = data_folder() / "secret"
    try:
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                # Linking is atomic and never overwrites, so two first uses agree on one key.
                os.link(draft.name, path)
    except FileExistsError:
        pass
    except OSError as error:
        raise _unusable(path.parent, error) from None
    return path.read_text().strip()


def public_url() -> str:
    """Unsound settings are left for the commands that read them to report, so that `doctor` still starts."""
    try:
        return load_config().public_url
    except Refusal:
        return ""


def prepare_database() -> None:
    from django.core.management import call_command

    from reviews.models.guards import install_guards, unguarded_tables

    if not _unapplied_migrations() and not unguarded_tables():
        return
    with (data_folder() / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _unapplied_migrations():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        else:
            install_guards()


def _unapplied_migrations() -> bool:
    """Compares names only: loading the migrations themselves would slow every command."""
    from django.apps import apps
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    shipped = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([os.path.join(app.path, "migrations")])
    }
    applied = set(MigrationRecorder(connection).applied_migrations())
    if any(app == "reviews" for app, _ in applied - shipped):
        raise Refusal(
            "newer_ledger", "This ledger was written by a newer release of Review Ledger. Upgrade to open it."
        )
    return bool(shipped - applied)


def _unusable(folder: Path, error: OSError) -> Refusal:
    return Refusal("bad_home", f"The data folder {folder} cannot be used: {error.strerror}. Set REVIEW_LEDGER_HOME.")
