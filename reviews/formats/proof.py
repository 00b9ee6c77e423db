"""Reading exports and checkpoints back in, and checking them with no database."""

import json
import re
from collections.abc import Iterator
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import ValidationError

from reviews.errors import Refusal
from reviews.formats.signed.envelopes import is_envelope, read_envelopes
from reviews.formats.signed.statements import SignedCheckpoint, read_statement
from reviews.rules.record.record import FORMAT_VERSION, Checkpoint, RoundRecord
from reviews.rules.record.sealing import ChainMark, Problem, content_digest, link, sealed_text
from reviews.rules.text import digest, listed, shorten
from reviews.rules.values import explain
from reviews.rules.vocabulary import RoundState

_CHECKPOINT = re.compile(r"([\w.+-]{1,100})\s*:\s*([0-9]{1,18})\s*:\s*([0-9a-fA-F]{64})")
_UNSEALED_STATES = (RoundState.RUNNING, RoundState.TRIAGE)
_RANGE_KEYS = {"format_version", "filters", "rounds", "digest"}
_DOSSIER_KEYS = _RANGE_KEYS - {"filters"} | {"repository", "seat", "verdicts", "findings", "retirements", "vacancies"}


class Export:
    """A JSON export: one round's record, or a dossier or date range that holds records under `rounds`."""

    def __init__(self, text: str) -> None:
        try:
            self.document = json.loads(text, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise _unreadable(f"It is not valid JSON: {error}.") from None
        version = self.document.get("format_version") if isinstance(self.document, dict) else None
        if version is None:
            raise _unreadable("It is not a JSON export of Review Ledger: it has no 'format_version'.")
        if version != FORMAT_VERSION:
            raise _unreadable(f"Its format version is {version!r}, and this release reads {FORMAT_VERSION}.")
        self.holds_rounds = "rounds" in self.document
        self.documents: list[dict[str, Any]] = self.document["rounds"] if self.holds_rounds else [self.document]
        if not isinstance(self.documents, list):
            raise _unreadable("Its 'rounds' is not a list.")
        try:
            self.records = [RoundRecord.model_validate(one) for one in self.documents]
        except ValidationError as error:
            raise _unreadable(f"It is not a round record: {explain(error)}.") from None

    def problems(self) -> list[Problem]:
        try:
            found = [one for pair in zip(self.documents, self.records, strict=True) for one in _problems(*pair)]
            found += _overview_problems(self.document, self.records) if self.holds_rounds else []
            parts = (record.digest or "" for record in self.records)
            if self.holds_rounds and self.document.get("digest") != content_digest(self.document, parts):
                found.append(Problem("export_changed", "The export was edited, or rounds were taken out of it."))
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            return [Problem("export_changed", f"The export was edited, and a part is missing or unfit: {error!r}.")]
        return found

    def checkpoints(self) -> list[ChainMark]:
        sealed = [record.checkpoint for record in self.records if record.checkpoint]
        return [ChainMark(one.repository, one.sequence, one.hash) for one in sealed]


def _overview_problems(document: dict[str, Any], records: list[RoundRecord]) -> list[Problem]:
    """No seal covers what stands beside the rounds, so it may say nothing that they do not."""
    is_dossier = "filters" not in document
    if strange := sorted(document.keys() - (_DOSSIER_KEYS if is_dossier else _RANGE_KEYS)):
        return [Problem("export_changed", f"The export was edited: no export of rounds has {listed(strange)}.")]
    if not is_dossier:
        return []
    closed = [record for record in records if record.state is RoundState.CLOSED]
    verdicts = [(one["round_id"], one["head"], one["outcome"], bool(one["override"])) for one in document["verdicts"]]
    findings = {(one["round_id"], one["id"], one["severity"], one["title"]) for one in document["findings"]}
    sealed = {(record.id, one.id, one.severity, one.title) for record in records for one in record.findings}
    agrees = (
        verdicts == [(record.id, record.head, record.outcome, bool(record.override)) for record in closed]
        and findings <= sealed
        and {key for _, key, *_ in findings} == {key for _, key, *_ in sealed}
    )
    return [] if agrees else [Problem("export_changed", "The dossier's overview does not say what its rounds say.")]


def read_checkpoints(text: str, keys: list[Ed25519PublicKey] | None = None) -> list[ChainMark]:
    """Lines, each `repository:sequence:hash` or signed by one of `keys`, or a JSON export, whose records hold one."""
    if text.lstrip().startswith("{") and not is_envelope(text):
        marks = Export(text).checkpoints()
    else:
        lines = [(number, line.partition("#")[0].strip()) for number, line in enumerate(text.splitlines(), 1)]
        marks = [_checkpoint(number, line, keys or []) for number, line in lines if line]
    if not marks:
        raise Refusal("bad_checkpoint", "It holds no checkpoint. `review-ledger checkpoint` prints them.")
    return marks


def _checkpoint(number: int, line: str, keys: list[Ed25519PublicKey]) -> ChainMark:
    if is_envelope(line):
        try:
            said = read_statement(read_envelopes(line)[0].opened(keys)[0])
        except Refusal as refusal:
            raise Refusal("bad_checkpoint", f"Line {number} is not what this ledger signed. {refusal}") from None
        line = str(said.mark) if isinstance(said, SignedCheckpoint) else said.seal or line
    if parts := _CHECKPOINT.fullmatch(line):
        return ChainMark(parts[1], int(parts[2]), parts[3].lower())
    message = f"Line {number}, '{shorten(line, 90)}', is not a checkpoint. One reads repository:sequence:hash."
    raise Refusal("bad_checkpoint", message)


def _problems(document: dict[str, Any], record: RoundRecord) -> Iterator[Problem]:
    name = f"Round {record.id}"
    found: list[Problem] = []
    if record.checkpoint:
        found += _seal(name, document, record, record.checkpoint)
    elif record.state not in _UNSEALED_STATES or record.outcome:
        found.append(Problem("seal_missing", f"{name} is finished, so it was sealed, but its checkpoint is gone."))
    for a in record.assignments:
        if (record.checkpoint or a.raw_digest) and a.raw_digest != (None if a.raw is None else digest(a.raw)):
            found.append(Problem("reply_changed", f"{name}: the raw reply of {a.reviewer} was edited."))
    if not found and record.digest != content_digest(document):
        found.append(Problem("record_changed", f"{name} was edited after it was exported: its digest does not fit."))
    yield from found


def _seal(name: str, document: dict[str, Any], record: RoundRecord, checkpoint: Checkpoint) -> Iterator[Problem]:
    if link(checkpoint.previous, checkpoint.entry) != checkpoint.hash:
        yield Problem(
            "checkpoint_changed", f"{name}: its checkpoint was edited, since the entry does not fit the hash."
        )
        return
    entry = json.loads(checkpoint.entry)
    if (entry["action"], entry["repository"], entry["sequence"]) != (
        "seal",
        checkpoint.repository,
        checkpoint.sequence,
    ):
        yield Problem("checkpoint_changed", f"{name}: its checkpoint is not that of the entry that it quotes.")
    elif entry["detail"] != {"round": record.id, "record": digest(sealed_text(document))}:
        yield Problem(
            "record_changed", f"{name} was edited: it is not the record that entry {checkpoint.sequence} sealed."
        )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a key given twice, a person could read one value while the check reads the other."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def _unreadable(message: str) -> Refusal:
    return Refusal("unreadable_export", message)
