"""What the senders of deliveries share."""

from typing import Any, NamedTuple

from reviews.config import load_config
from reviews.keys import known_keys
from reviews.models import Round
from reviews.queries.rounds.record import record_document
from reviews.rules.record.record import RoundRecord
from reviews.secrets.masking import mask

_PROSE = {"title", "detail", "evidence", "fix", "summary", "note", "reason", "message", "cause", "text", "rationale"}


class Sent(NamedTuple):
    note: str
    url: str = ""


class Overtaken(Exception):
    """There is nothing left to send."""


def without_secrets(text: str) -> str:
    """A reviewer may quote a secret that it found, and a forge mails every comment to its watchers."""
    return mask(text, known_keys(load_config()))


def public_record(round: Round) -> RoundRecord:
    """Masked before it is written as Markdown, whose escapes and cuts would hide a secret from the mask."""
    known = known_keys(load_config())

    def masked(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: masked(one, name) for name, one in value.items()}
        if isinstance(value, list):
            return [masked(one, key) for one in value]
        return mask(value, known) if isinstance(value, str) and value and key in _PROSE else value

    return RoundRecord.model_validate(masked(record_document(round)))
