"""Signed verdicts and checkpoints."""

import json
from collections.abc import Iterable

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from django.db.models import Q
from django.utils import timezone

from reviews.errors import Conflict
from reviews.formats.exports import Download
from reviews.formats.proof import Export
from reviews.formats.signed.envelopes import signed_line
from reviews.formats.signed.keys import read_public_keys
from reviews.formats.signed.statements import checkpoint_statement, verdict_statement
from reviews.models import Round, SigningKey
from reviews.queries.rounds.record import record_document, rounds
from reviews.queries.snapshot import snapshot
from reviews.rules.record.sealing import ChainMark
from reviews.rules.vocabulary import IMPORTED, Outcome, RoundState


def public_pems() -> list[str]:
    """The present key, and then the earlier ones."""
    return list(SigningKey.objects.order_by("-number").values_list("pem", flat=True))


def public_keys() -> list[Ed25519PublicKey]:
    return [key for pem in public_pems() for key in read_public_keys(pem)]


def signed_verdict(round: Round, key: Ed25519PrivateKey) -> Download:
    """Where the round stands at this moment, which is not always what its verdict once said."""
    with snapshot():
        round = rounds().get(pk=round.pk)
        export, overtaken_by = Export(json.dumps(record_document(round))), _overtaken_by(round)
    if problems := export.problems():
        raise Conflict("not_verified", f"Nothing was signed, since the record does not fit its seal. {problems[0]}")
    statement = verdict_statement(export.records[0], overtaken_by, timezone.now())
    return Download(f"round-{round.pk}", "intoto", [signed_line(statement, key) + "\n"])


def signed_checkpoints(marks: Iterable[ChainMark], key: Ed25519PrivateKey) -> list[str]:
    return [signed_line(checkpoint_statement(mark, timezone.now()), key) for mark in marks]


def _overtaken_by(round: Round) -> int | None:
    """A later round of the same change, or one that has not approved the same head under another ticket or name."""
    later = Round.objects.filter(repository=round.repository_id, pk__gt=round.pk)
    later = later.exclude(state__in=[RoundState.VOID, RoundState.CANCELLED])
    same_head = Q(revision__head=round.revision.head, seat__surface=round.generation.seat.surface)
    objects = same_head & ~Q(outcome=Outcome.APPROVED, state=RoundState.CLOSED) & ~Q(policy_name=IMPORTED)
    return later.filter(Q(artifact=round.artifact_id) | objects).order_by("id").values_list("id", flat=True).last()
