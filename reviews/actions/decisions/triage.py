"""A person's decision on a batch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from reviews.access import Access, Actor, require
from reviews.actions.decisions.authorship import refuse_author, wrote
from reviews.actions.journal import Journal, on_round
from reviews.actions.pipeline.advance import advance
from reviews.errors import Conflict, Forbidden, NotFound, Refusal
from reviews.models import Appearance, Disposition, Round, Triage
from reviews.queries.findings import finding_records
from reviews.queries.rounds.checkouts import present_head
from reviews.queries.rounds.record import build_record
from reviews.rules.deciding.routing import propose
from reviews.rules.record.record import FindingRecord
from reviews.rules.text import clean, listed
from reviews.rules.vocabulary import ActorKind, RoundState, Route, Severity

_STRENGTH = {route: -position for position, route in enumerate(Route)}


@dataclass(frozen=True)
class Amendment:
    route: Route
    reason: str = ""


def batch_version(round: Round) -> int:
    """Changes with every split, merge and addendum. A form sends back the one that it showed."""
    return round.appearances.order_by("-id").values_list("id", flat=True).first() or 0


def triage_batch(
    actor: Actor,
    round: Round,
    amendments: Mapping[str, Amendment] | None = None,
    *,
    version: int | None = None,
    note: str = "",
) -> None:
    """Accept the proposals, but for the amendments, which are keyed by finding id."""
    with waiting_batch(actor, round, "triage", version, person=bool(amendments) or not actor.may_accept) as journal:
        undecided = finding_records(Appearance.objects.current().filter(round=round, disposition__isnull=True))
        by_key = {finding.id.lower(): finding for finding in undecided.values()}
        asked = {key.lower(): amendment for key, amendment in (amendments or {}).items()}
        if unknown := [key for key in amendments or {} if key.lower() not in by_key]:
            raise NotFound(
                "unknown_finding", f"The batch of round {round.pk} has no undecided finding {listed(unknown)}."
            )
        lowered = {by_key[key].id: one for key, one in asked.items() if _dismisses(by_key[key], one)}
        if bare := [key for key, one in lowered.items() if not one.reason.strip()]:
            raise Refusal("reason_required", f"Lowering a blocker or a major needs a reason: {listed(bare)}.")
        if blockers := [key for key in lowered if by_key[key.lower()].severity is Severity.BLOCKER]:
            refuse_author(actor, round, f"lower the blocker {listed(blockers)}")
        by_person, by_author = actor.kind is ActorKind.PERSON, wrote(actor, round)
        if not by_person:
            asked = _unattended(round) | asked
        rows, changed = [], []
        for appearance, finding in undecided.items():
            amendment = asked.get(finding.id.lower()) or Amendment(finding.proposed or Route.FEATURE)
            if amendment.route is not finding.proposed:
                changed.append(finding.id)
            rows.append(
                Disposition(
                    appearance_id=appearance,
                    route=amendment.route,
                    reason=clean(amendment.reason.strip()),
                    actor=actor.name,
                    by_person=by_person,
                    by_author=by_author,
                )
            )
        journal.add_all(rows)
        _decided(journal, round, "amended" if changed else "accepted", note, changed)


def _unattended(round: Round) -> dict[str, Amendment]:
    """A later round proposes to lower a new major only so that a person may agree."""
    if not round.opening.reading.remediation:
        return {}
    proposals = propose(round.policy, build_record(round))
    reason = "No person is at triage, so the round does not lower it."
    return {key.lower(): Amendment(Route.FEATURE, reason) for key, one in proposals.items() if one.lowers_major}


def refuse_batch(actor: Actor, round: Round, reason: str = "", *, version: int | None = None) -> None:
    """Refuse all the proposals, which closes the round as escalated."""
    with waiting_batch(actor, round, "refuse_batch", version) as journal:
        _decided(journal, round, "refused", reason, [])


@contextmanager
def waiting_batch(
    actor: Actor, round: Round, action: str, version: int | None, *, person: bool = True
) -> Iterator[Journal]:
    require(actor, round.repository, Access.REVIEWER)
    if person and actor.is_bot:
        raise Forbidden(
            "person_required", "A bot can at most accept a batch's proposals, and only if its token allows that."
        )
    with on_round(round, actor, action) as journal:
        round.artifact.refresh_from_db(fields=["head"])
        if round.state != RoundState.TRIAGE:
            raise _not_waiting(round)
        if (head := present_head(round)) != round.revision.head:
            raise Conflict(
                "stale_batch",
                f"The head has moved to {head[:10]}. Review it, and this batch is carried into that round.",
            )
        if version is not None and version != batch_version(round):
            raise Conflict(
                "stale_batch", "Somebody has split, merged or added findings meanwhile. Look at the batch again."
            )
        yield journal


def _not_waiting(round: Round) -> Conflict:
    if round.state == RoundState.CANCELLED:
        return Conflict("stale_batch", f"Round {round.pk} was cancelled. {round.cancellation.reason}")
    last = round.triages.order_by("id").last()
    cause = f"{last.actor} has triaged it already" if last else f"it is {round.state}"
    return Conflict("not_waiting", f"Round {round.pk} has no batch waiting: {cause}.")


def _dismisses(finding: FindingRecord, amendment: Amendment) -> bool:
    return finding.severity.serious and _STRENGTH[amendment.route] < _STRENGTH[finding.proposed or Route.FEATURE]


def _decided(journal: Journal, round: Round, decision: str, note: str, changed: list[str]) -> None:
    actor = journal.actor
    journal.add(
        Triage(
            round=round,
            decision=decision,
            changed=changed,
            reason=clean(note.strip()),
            actor=actor.name,
            by_person=actor.kind is ActorKind.PERSON,
        )
    )
    journal.change(round, state=RoundState.RUNNING)
    advance(journal, round)
