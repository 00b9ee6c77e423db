"""A zip file whose members are listed in a signed SHA256SUMS, so that `openssl` and `sha256sum` can check it."""

import hashlib
import io
import zlib
from collections import Counter
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from reviews.errors import Refusal
from reviews.formats.signed.keys import signer_of
from reviews.rules.record.sealing import Problem
from reviews.rules.text import shorten

SUMS, SIGNATURE, README = "SHA256SUMS", "SHA256SUMS.sig", "README.txt"
_SMALL = 1_000_000  # the most that is read of a member before the signature is known to be good
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, RuntimeError, OSError)


def signed_archive(files: dict[str, str], key: Ed25519PrivateKey) -> bytes:
    """The list begins with a digest and an envelope's bytes with `DSSEv1`, so neither can pass for the other."""
    members = {name: text.encode() for name, text in files.items()}
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in members.items()).encode()
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, data in (members | {SUMS: sums, SIGNATURE: key.sign(sums)}).items():
            archive.writestr(name, data)
    return buffer.getvalue()


def is_archive(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def check_archive(data: bytes, keys: list[Ed25519PublicKey]) -> tuple[list[Problem], str, str]:
    """The problems, the id of the key that signed it, and the first line of its README."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            names = Counter(archive.namelist())
            if not names.keys() >= {SUMS, SIGNATURE, README}:
                raise Refusal("unsigned", f"It is not an audit pack, which holds {README}, {SUMS} and {SIGNATURE}.")
            sums, signature, readme = (_beginning(archive, name) for name in (SUMS, SIGNATURE, README))
            signer = signer_of(sums, [signature], keys)
            listed = {line[66:]: line[:64] for line in sums.decode().splitlines()}
            faults = dict.fromkeys(names.keys() - listed.keys() - {SUMS, SIGNATURE}, "was added")
            faults |= {name: "is there twice" for name, times in names.items() if times > 1}
            for name, digest in listed.items():
                if name not in names:
                    faults[name] = "was taken out"
                elif _digest(archive, name) != digest:
                    faults[name] = "was edited"
    except _DAMAGE as error:
        raise Refusal("unreadable_export", f"The zip file is damaged: {error}.") from None
    problems = [Problem("pack_changed", f"{shorten(name, 100)} {fault}.") for name, fault in sorted(faults.items())]
    return problems, signer, readme.decode(errors="replace").partition("\n")[0]


def _beginning(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(_SMALL)


def _digest(archive: ZipFile, name: str) -> str:
    digest = hashlib.sha256()
    with archive.open(name) as member:
        while block := member.read(_SMALL):
            digest.update(block)
    return digest.hexdigest()
