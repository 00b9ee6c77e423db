from typing import NamedTuple

from reviews.actions.journal import Journal
from reviews.actions.pipeline.alerts import update_alerts
from reviews.models import Round, Seal
from reviews.queries.rounds.record import as_shown, build_record
from reviews.rules.record.record import RoundRecord
from reviews.rules.record.sealing import sealed_parts, text_of_parts
from reviews.rules.text import digest

_LONG_LISTS = ("findings", "superseded", "assignments", "audit")


class SealDraft(NamedTuple):
    """A record from just before its verdict, and its text, most of which the verdict leaves as it is."""

    record: RoundRecord
    parts: dict[str, str]


def draft_seal(record: RoundRecord) -> SealDraft:
    """`record` has the digests of its replies."""
    return SealDraft(record, sealed_parts(as_shown(record)))


def seal(journal: Journal, round: Round, draft: SealDraft | None = None) -> None:
    """Store the record as it now stands. Every action that changes a finished round's record ends with this."""
    update_alerts(round.seat_id)
    text = _text(round, draft)
    journal.append()
    # An entry of its own keeps the checkpoint in every export short.
    own = Journal(journal.repository, journal.actor, "seal")
    own.detail = {"round": round.pk, "record": digest(text)}
    own.add(Seal(round=round, record_id=own.store(round.ticket_id, text), sequence=own.next_sequence()))
    own.append()


def _text(round: Round, draft: SealDraft | None) -> str:
    record = build_record(round, with_digests=True, earlier=draft.record if draft else None)
    same = {
        key: draft.parts[key] for key in _LONG_LISTS if draft and getattr(record, key) == getattr(draft.record, key)
    }
    rest = record.model_copy(update={key: [] for key in same})
    return text_of_parts(sealed_parts(as_shown(rest)) | same)
