"""In-toto statements in DSSE envelopes, one envelope to a line."""

import base64
import json
import re
from typing import Any, Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import Field, ValidationError

from reviews.errors import Refusal
from reviews.formats.signed.keys import key_id, signer_of
from reviews.rules.values import Value, explain

PAYLOAD_TYPE = "application/vnd.in-toto+json"
_SPACE = re.compile(r"\s*")


class Subject(Value):
    name: str
    digest: dict[str, str]


class Statement(Value):
    type: Literal["https://in-toto.io/Statement/v1"] = Field("https://in-toto.io/Statement/v1", alias="_type")
    subject: list[Subject] = Field(min_length=1)
    predicateType: str
    predicate: dict[str, Any]


class Signature(Value):
    keyid: str = ""
    sig: str


class Envelope(Value):
    payloadType: str
    payload: str
    signatures: list[Signature] = Field(max_length=20)

    def opened(self, keys: list[Ed25519PublicKey]) -> tuple[Statement, str]:
        """With the id of the key that signed it. Nothing is read from it before the signature is checked."""
        try:
            payload, signatures = _decoded(self.payload), [_decoded(one.sig) for one in self.signatures]
        except ValueError:
            raise Refusal("bad_signature", "Its payload or its signature is not base64.") from None
        signer = signer_of(_signed_bytes(self.payloadType, payload), signatures, keys)
        if self.payloadType != PAYLOAD_TYPE:
            raise Refusal("unknown_statement", "It is signed, but holds no in-toto statement.")
        try:
            return Statement.model_validate_json(payload), signer
        except ValidationError as error:
            raise Refusal("unknown_statement", f"It holds no in-toto statement: {explain(error)}.") from None


def signed_line(statement: Statement, key: Ed25519PrivateKey) -> str:
    payload = statement.model_dump_json().encode()
    signature = Signature(keyid=key_id(key.public_key()), sig=_encoded(key.sign(_signed_bytes(PAYLOAD_TYPE, payload))))
    return Envelope(payloadType=PAYLOAD_TYPE, payload=_encoded(payload), signatures=[signature]).model_dump_json()


def is_envelope(text: str) -> bool:
    """Whether it begins as one, whole or not."""
    return bool(re.match(r'\s*{\s*"(payloadType|payload|signatures)"', text))


def read_envelopes(text: str) -> list[Envelope]:
    """One after another, however they are spaced."""
    if not text.strip():
        raise Refusal("unsigned", "It is empty, as it is when the export failed.")
    if not is_envelope(text):
        raise Refusal("unsigned", "It is not signed. `review-ledger export ROUND-ID --format intoto` signs a verdict.")
    envelopes, rest = [], text.strip()
    decoder, position = json.JSONDecoder(), 0
    try:
        while position < len(rest):
            value, position = decoder.raw_decode(rest, position)
            envelopes.append(Envelope.model_validate(value))
            position = space.end() if (space := _SPACE.match(rest, position)) else position
    except ValidationError as error:
        raise Refusal("unreadable_export", f"It is not a DSSE envelope: {explain(error)}.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal("unreadable_export", f"It is not valid JSON: {error}.") from None
    return envelopes


def _signed_bytes(payload_type: str, payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    kind = payload_type.encode()
    return b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(payload), payload)


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _decoded(text: str) -> bytes:
    """DSSE allows both alphabets."""
    return base64.b64decode(text.replace("-", "+").replace("_", "/"), validate=True)
