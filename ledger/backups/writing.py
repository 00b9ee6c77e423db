import base64
import io
import json
import os
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.db.models import Model
from django.utils import timezone

from ledger import __version__
from ledger.backups import MANIFEST, SETTINGS, Manifest, Table, backed_up_models, member_of, own_migrations
from ledger.home import SIGNING_KEYS
from reviews.config import home
from reviews.queries.snapshot import snapshot

_CHUNK = 200  # a row can be megabytes


def write_backup(path: Path) -> Manifest:
    """The ledger as it is at one moment, while others go on writing. The file appears whole or not at all."""
    # Only its owner can read it, which suits password hashes, source code and the signing key.
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(handle, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3, strict_timestamps=False) as archive:
                manifest = _fill(archive)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return manifest


def _fill(archive: ZipFile) -> Manifest:
    taken_at = timezone.now().isoformat(timespec="seconds")
    with snapshot():
        tables = {model._meta.db_table: _write_table(archive, model) for model in backed_up_models(apps)}
    for file in [home() / "config.toml", *home().glob(SIGNING_KEYS), *sorted((home() / "policies").rglob("*"))]:
        if file.is_file():
            archive.write(file, f"{SETTINGS}{file.relative_to(home())}")
    manifest = Manifest(release=__version__, taken_at=taken_at, migrations=own_migrations(), tables=tables)
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _write_table(archive: ZipFile, model: type[Model]) -> Table:
    columns, count = [field.attname for field in model._meta.concrete_fields], 0
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    with io.TextIOWrapper(archive.open(member_of(model), "w", force_zip64=True), "ascii", newline="\n") as lines:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(_CHUNK):
            lines.write(encode(row) + "\n")
            count += 1
    return Table(columns=columns, rows=count)


def _as_text(value: object) -> str:
    """In the forms that Django's fields read back. Its own JSON encoder would cut times to milliseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
