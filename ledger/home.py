"""The data folder, made ready on first use."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from reviews.config import home, load_config
from reviews.errors import Refusal

DATABASE = "ledger.sqlite3"
SIGNING_KEYS = "signing-key-*.pem"


def data_folder() -> Path:
    folder = home()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None
    return folder


def with_side_files(database: Path) -> list[Path]:
    return [Path(f"{database.resolve()}{suffix}") for suffix in ("", "-wal", "-shm", "-journal", "-turn")]


def exposed_files(*more: Path) -> list[Path]:
    """Those that hold the ledger's data or its keys, and that other users can open."""
    private = {*with_side_files(home() / DATABASE), home() / "secret", *home().glob("backups/*.zip"), *more}
    private |= set(home().glob(SIGNING_KEYS))
    exposed = []
    for path in sorted(private):
        with suppress(OSError):
            exposed += [path] if path.stat().st_mode & 0o077 else []
    return exposed


def close_to_others(database_files: list[Path]) -> None:
    """The folder may be open to all. SQLite would make its file so too, and gives side files the mode of that one."""
    if database_files:
        with suppress(OSError):  # it exists, or opening the database will name the cause
            database_files[0].touch(0o600, exist_ok=False)
    for path in exposed_files(*database_files):
        with suppress(OSError):  # it is another user's, which `doctor` reports
            path.chmod(0o600)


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


def _unusable(folder: Path, error: OSError) -> Refusal:
    return Refusal("bad_home", f"The data folder {folder} cannot be used: {error.strerror}. Set REVIEW_LEDGER_HOME.")
