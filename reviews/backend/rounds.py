"""Reading a round and acting on it. An action runs whatever it makes due, and gives the record as it then stands."""

from collections.abc import Callable, Mapping
from typing import Any

from reviews.access import visible_repositories
from reviews.actions.decisions import regroup, seats, submissions, triage, verdicts
from reviews.actions.opening.retry import retry_round
from reviews.actions.pipeline.cancel import cancel_round
from reviews.backend.lookup import acting, chosen_repository, chosen_round, decider
from reviews.backend.running import progress_of, run_here
from reviews.backend.shapes import Document, ListedRound, Progress
from reviews.models import Round
from reviews.queries.rounds.record import record_document, round_record, rounds
from reviews.queries.seats import cap
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import RoundState, Route

_MOST_LISTED = 100


def record(id: int) -> Document:
    return record_document(chosen_round(id))


def newest(repo: str | None, count: int) -> list[ListedRound]:
    chosen = (
        rounds().filter(repository=chosen_repository(repo))
        if repo
        else rounds().filter(repository__in=visible_repositories(acting()))
    )
    return [_listed(round) for round in chosen.order_by("-id")[: max(0, min(count, _MOST_LISTED))]]


def rounds_left(id: int) -> int:
    round = chosen_round(id)
    return cap.rounds_left(round.artifact, round.policy.max_rounds)


def progress(id: int) -> list[Progress]:
    return progress_of(chosen_round(id))


def batch_version(id: int) -> int:
    return triage.batch_version(chosen_round(id))


def decide(id: int, changes: Mapping[str, tuple[Route, str]], reason: str = "", version: int | None = None) -> Document:
    """Accepts the proposals, but for `changes`: a disposition and a reason by the finding's id."""
    amendments = {key: triage.Amendment(*change) for key, change in changes.items()}
    return _act(id, triage.triage_batch, amendments, version=version, note=reason)


def refuse(id: int, reason: str, version: int | None = None) -> Document:
    return _act(id, triage.refuse_batch, reason, version=version)


def split(id: int, finding: str, chosen: list[str], reason: str) -> Document:
    """`chosen` are reviewers, or the finding's sources counted from 1."""
    findings = round_record(chosen_round(id)).findings
    sources = next((one.sources for one in findings if one.id.lower() == finding.lower()), [])
    positions = [at for at, source in enumerate(sources) if source.reviewer in chosen or str(at + 1) in chosen]
    return _act(id, regroup.split_finding, finding, positions, reason)


def merge(id: int, findings: list[str], reason: str) -> Document:
    return _act(id, regroup.merge_findings, findings, reason)


def add_addendum(id: int, reviewer: str, raw: str) -> Document:
    return _act(id, submissions.add_addendum, reviewer, raw)


def answer_audit(id: int, finding: str, accepted: bool, reason: str) -> Document:
    return _act(id, verdicts.answer_audit, finding, accepted, reason)


def override(id: int, reason: str) -> Document:
    return _act(id, verdicts.override_verdict, reason)


def settle(id: int, choice: str, reason: str) -> Document:
    return _act(id, verdicts.settle_escalation, choice, reason)


def cancel(id: int, reason: str) -> Document:
    return _act(id, cancel_round, reason)


def void(id: int, reason: str) -> Document:
    return _act(id, seats.void_round, reason)


def grant(id: int, reason: str) -> str:
    """Gives the seat's key."""
    round = chosen_round(id)
    seats.grant_round(decider(round.repository), round, reason)
    return round.generation.key


def retry(id: int, reviewer: str) -> Document:
    """Gives the record of the new round."""
    round = chosen_round(id)
    actor = decider(round.repository)
    return record_document(run_here(actor, lambda: retry_round(actor, round, reviewer)))


def _act(id: int, action: Callable[..., object], *arguments: Any, **named: Any) -> Document:
    round = chosen_round(id)
    actor = decider(round.repository)

    def act() -> Round:
        action(actor, round, *arguments, **named)
        return round

    return record_document(run_here(actor, act))


def _listed(round: Round) -> ListedRound:
    record = round_record(round) if round.state == RoundState.CLOSED else RoundRecord()
    about = (round.pk, round.created_at, round.repository.name, round.generation.key, round.number, round.title)
    return ListedRound(*about, round.state, round.outcome, bool(record.override), record.stale)
