"""The key that the ledger signs with.

The database names it, so that a host which lacks its file says so, and does not quietly sign with another.
"""

import os
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import IntegrityError, transaction

from reviews.access import Actor, require_admin
from reviews.config import home
from reviews.errors import Conflict, Forbidden
from reviews.formats.signed.keys import key_id, public_pem, read_public_keys
from reviews.models import SigningKey


def present_key() -> Ed25519PrivateKey:
    """Made on first use."""
    if not SigningKey.objects.exists():
        _add_key(1)
    row = SigningKey.objects.latest("number")
    path = _file_of(row)
    remedy = "Copy it from the host that made it or from a backup, or start a new key: `review-ledger key --rotate`."
    try:
        key = serialization.load_pem_private_key(path.read_bytes(), None)
    except OSError as error:
        message = f"The signing key, {path.name} in the data folder, cannot be read: {error.strerror}. {remedy}"
        raise Conflict("no_signing_key", message) from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey) or public_pem(key.public_key()) != row.pem:
        raise Conflict("no_signing_key", f"The signing key, {path.name} in the data folder, is damaged. {remedy}")
    return key


def rotate_key(actor: Actor) -> None:
    """The old private key is deleted. Its public half stays, so what it signed can still be checked."""
    require_admin(actor)
    if actor.is_bot:
        raise Forbidden("person_required", f"Only a person may change the signing key, and {actor.name} is a bot.")
    earlier = list(SigningKey.objects.order_by("number"))
    _add_key(earlier[-1].number + 1 if earlier else 1)
    for row in earlier:
        _file_of(row).unlink(missing_ok=True)


def _add_key(number: int) -> None:
    """The file comes first, so that a crash never leaves the database naming a key that nobody has."""
    key = Ed25519PrivateKey.generate()
    row = SigningKey(number=number, pem=public_pem(key.public_key()))
    path = _file_of(row)
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(pem)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        message = f"A signing key cannot be written to the data folder: {error.strerror}."
        raise Conflict("no_signing_key", message) from None
    try:
        with transaction.atomic():
            row.save()
    except IntegrityError:  # another process was quicker, and its key holds
        path.unlink()


def _file_of(row: SigningKey) -> Path:
    return home() / f"signing-key-{key_id(read_public_keys(row.pem)[0])[:16]}.pem"
