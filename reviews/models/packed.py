"""Long text, compressed on SQLite. PostgreSQL compresses it by itself."""

import zlib
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

_SHORTEST, _LONG = 500, 200_000
# No UTF-8 holds this byte, so packed and plain values can share a column, and earlier rows stay as they are.
_PACKED = b"\xff"


class PackedTextField(models.TextField):
    """Python, the journal's digests and backups see only the text. SQL cannot search it."""

    def get_db_prep_save(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        if connection.vendor == "sqlite" and isinstance(value, str) and len(value) >= _SHORTEST:
            # Other writers are waiting, so a very long text is packed in haste.
            return _PACKED + zlib.compress(value.encode(), 6 if len(value) < _LONG else 1)
        return super().get_db_prep_save(value, connection)

    def select_format(self, compiler: Any, sql: str, params: Any) -> tuple[str, Any]:
        # The driver would refuse a damaged value as text, and `verify` could not say which row it is.
        return f"CAST({sql} AS BLOB)" if compiler.connection.vendor == "sqlite" else sql, params

    def from_db_value(self, value: str | bytes | None, *context: Any) -> str | None:
        if not isinstance(value, bytes):
            return value
        return (_unpacked(value[1:]) if value.startswith(_PACKED) else value).decode()

    def get_lookup(self, lookup_name: str) -> Any:
        """A search would silently miss the packed rows."""
        return super().get_lookup(lookup_name) if lookup_name == "isnull" else None


def _unpacked(packed: bytes) -> bytes:
    stream = zlib.decompressobj()
    try:
        text = stream.decompress(packed)
    except zlib.error as error:
        raise ValueError(f"its compressed text is damaged ({error})") from None
    if not stream.eof or stream.unused_data:
        raise ValueError("its compressed text was cut short or added to")
    return text
