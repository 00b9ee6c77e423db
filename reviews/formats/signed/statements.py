"""What the ledger says of a round or of a journal when it signs, and what a deploy job may demand of that."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime, ValidationError

from reviews.errors import Refusal
from reviews.formats.signed.envelopes import Statement, Subject
from reviews.rules.record.record import RoundRecord
from reviews.rules.record.sealing import ChainMark, Problem
from reviews.rules.text import shorten
from reviews.rules.values import Value, explain
from reviews.rules.vocabulary import IMPORTED, ArtifactKind, Outcome, RoundState, Surface
from reviews.secrets.masking import mask

# Some verifiers look only at the type, so nothing but an approval has the first.
APPROVAL = "urn:review-ledger:approval:v1"
NO_APPROVAL = "urn:review-ledger:no-approval:v1"
CHECKPOINT = "urn:review-ledger:checkpoint:v1"
OVERRIDDEN = "overridden"
_BY_CONTENT = (ArtifactKind.DIFF, ArtifactKind.DOCUMENT)


class SignedVerdict(Value):
    outcome: str  # as `standing` gives it
    why: str
    repository: str
    round: int
    seat: str
    base: str
    head: str
    is_commit: bool
    policy: str
    reviewers: list[str]
    seal: str | None
    signed_at: AwareDatetime


class SignedCheckpoint(Value):
    repository: str
    sequence: int
    hash: str
    signed_at: AwareDatetime

    @property
    def mark(self) -> ChainMark:
        return ChainMark(self.repository, self.sequence, self.hash)


def standing(record: RoundRecord, overtaken_by: int | None) -> tuple[str, str]:
    """One word and the reason. It is `approved` only for an approval that holds now, whatever was once decided."""
    if record.state is not RoundState.CLOSED or record.outcome is None:
        state = "waiting for triage" if record.state is RoundState.TRIAGE else record.state
        return record.state.value, f"The round is {state}, so it has no verdict."
    if record.policy.name == IMPORTED:
        return "imported", "The round was imported from a forge, and no policy decided it."
    if record.stale:
        return "stale", "What the verdict was about has changed since."
    if overtaken_by:
        return "overtaken", f"Round {overtaken_by} has followed it."
    if record.passes and record.surface is not Surface.REVIEW and record.artifact.kind not in _BY_CONTENT:
        return "code_not_reviewed", f"The round is about the {record.surface}, and not about the commit's code."
    if not record.passes:
        return record.outcome.value, record.summary
    if override := record.override:
        computed = override.computed.replace("_", " ")
        return OVERRIDDEN, f"{override.by} let it pass against its verdict, {computed}: {override.reason}"
    return Outcome.APPROVED.value, record.summary


def verdict_statement(record: RoundRecord, overtaken_by: int | None, now: datetime) -> Statement:
    outcome, why = standing(record, overtaken_by)
    seal = record.checkpoint
    said = SignedVerdict(
        outcome=outcome,
        why=shorten(mask(why), 1_000),
        repository=record.repository,
        round=record.id,
        seat=record.seat,
        base=record.base,
        head=record.head,
        is_commit=record.artifact.kind not in _BY_CONTENT,
        policy=record.policy.name,
        reviewers=sorted({a.reviewer for a in record.assignments if a.reported and not (a.trial or a.void)}),
        seal=str(ChainMark(seal.repository, seal.sequence, seal.hash)) if seal else None,
        signed_at=now,
    )
    subject = Subject(name=record.repository, digest={"gitCommit" if said.is_commit else "sha256": record.head})
    kind = APPROVAL if outcome == Outcome.APPROVED else NO_APPROVAL
    return Statement(subject=[subject], predicateType=kind, predicate=said.model_dump(mode="json"))


def checkpoint_statement(mark: ChainMark, now: datetime) -> Statement:
    subject = Subject(name=f"journal of {mark.repository}", digest={"sha256": mark.hash})
    said = SignedCheckpoint(**mark._asdict(), signed_at=now)
    return Statement(subject=[subject], predicateType=CHECKPOINT, predicate=said.model_dump(mode="json"))


def read_statement(statement: Statement) -> SignedVerdict | SignedCheckpoint:
    if statement.predicateType not in (APPROVAL, NO_APPROVAL, CHECKPOINT):
        kind = shorten(statement.predicateType, 100)
        raise Refusal("unknown_statement", f"It is signed, but this release does not know its type, '{kind}'.")
    shape = SignedCheckpoint if statement.predicateType == CHECKPOINT else SignedVerdict
    try:
        return shape.model_validate(statement.predicate)
    except ValidationError as error:
        raise Refusal("unknown_statement", f"It is signed, but cannot be read: {explain(error)}.") from None


@dataclass(frozen=True)
class Demand:
    """What a deploy job insists on."""

    commit: str
    allow_override: bool = False
    repository: str | None = None
    policy: str | None = None
    max_age: timedelta | None = None

    def unmet_by(self, verdict: SignedVerdict, now: datetime) -> Iterator[Problem]:
        name = f"Round {verdict.round}"
        if not verdict.is_commit:
            yield Problem("other_head", f"{name} is about a diff or a document, and not about a commit.")
        elif verdict.head != self.commit:
            yield Problem("other_head", f"{name} is about the commit {verdict.head}, and not {self.commit}.")
        if verdict.outcome != Outcome.APPROVED and not (self.allow_override and verdict.outcome == OVERRIDDEN):
            yield Problem("not_approved", f"{name} is no approval: {verdict.outcome.replace('_', ' ')}. {verdict.why}")
        if self.repository not in (None, verdict.repository):
            yield Problem("other_repository", f"{name} is in {verdict.repository}, and not in '{self.repository}'.")
        if self.policy not in (None, verdict.policy):
            yield Problem("other_policy", f"{name} ran under the policy {verdict.policy}, and not '{self.policy}'.")
        if self.max_age is not None and now - verdict.signed_at > self.max_age:
            yield Problem("too_old", f"It was signed too long ago, at {in_utc(verdict.signed_at)}. Export it again.")


def in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
