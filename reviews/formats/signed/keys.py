"""Ed25519 keys as PEM."""

import base64
import hashlib
import re

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_der_public_key

from reviews.errors import Refusal

_BLOCK = re.compile(r"-----BEGIN PUBLIC KEY-----([A-Za-z0-9+/=\s]*)-----END PUBLIC KEY-----")


def public_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def key_id(key: Ed25519PublicKey) -> str:
    """What `openssl pkey -pubin -outform DER | sha256sum` prints."""
    return hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).hexdigest()


def read_public_keys(text: str) -> list[Ed25519PublicKey]:
    """Line ends do not matter, since a CI service's variables often lose them."""
    if "PRIVATE KEY-----" in text:
        raise Refusal("bad_key", "It holds a private key. Give the public one, which `review-ledger key` prints.")
    bodies = ["".join(body.split()) for body in _BLOCK.findall(text)]
    if not bodies:
        raise Refusal("bad_key", "It holds no public key in PEM. `review-ledger key` prints the ledger's.")
    return [_public_key(body) for body in bodies]


def _public_key(body: str) -> Ed25519PublicKey:
    try:
        key = load_der_public_key(base64.b64decode(body))
    except (ValueError, UnsupportedAlgorithm):
        raise Refusal("bad_key", "A public key in it is damaged.") from None
    if not isinstance(key, Ed25519PublicKey):
        raise Refusal("bad_key", "A key in it is not an Ed25519 key, so it is not a ledger's.")
    return key


def signer_of(message: bytes, signatures: list[bytes], keys: list[Ed25519PublicKey]) -> str:
    """The id of the key that signed it. What a file says of its own key is never believed."""
    for key in keys:
        for signature in signatures:
            try:
                key.verify(signature, message)
            except InvalidSignature:
                continue
            return key_id(key)
    raise Refusal(
        "bad_signature",
        "Its signature does not fit: it was edited, or another key signed it."
        " After a rotation, `review-ledger key --all` also prints the earlier keys.",
    )
