"""What people can do about a verdict."""

from typing import Literal

from reviews.access import Access, Actor, require
from reviews.actions.decisions.authorship import refuse_author, wrote
from reviews.actions.events import EventKind, announce
from reviews.actions.forge import forge
from reviews.actions.journal import on_round, required_reason
from reviews.actions.pipeline.artifacts import end
from reviews.actions.pipeline.closing import close
from reviews.actions.pipeline.seal import seal
from reviews.errors import Conflict
from reviews.models import Artifact, EscalationChoice, Override, PersonalAnswer, Round
from reviews.queries.lookup import find_finding
from reviews.queries.rounds.checkouts import is_stale
from reviews.queries.rounds.record import build_record
from reviews.rules.deciding.audit import owed_features
from reviews.rules.deciding.owed import open_features
from reviews.rules.vocabulary import IMPORTED, Outcome, RoundState, Severity


def override_verdict(actor: Actor, round: Round, reason: str) -> Override:
    """Let one revision pass. The computed outcome stays, with all that was waived."""
    require(actor, round.repository, Access.LEAD, person=True)
    reason = required_reason(reason, "An override")
    with on_round(round, actor, "override") as journal:
        refuse_overtaken(round, "be overridden")
        record = build_record(round)
        if record.outcome is Outcome.APPROVED or record.override:
            raise Conflict(
                "nothing_to_override", f"Round {round.pk} is {'overridden' if record.override else 'approved'} already."
            )
        refuse_author(actor, round, "override its verdict")
        features = {
            finding.id: f"{finding.id} ({finding.severity}): {finding.title}" for finding in open_features(record)
        }
        earlier = {
            e.finding: f"{e.finding} ({e.status}): {e.title}"
            for status in ("refused", "unanswered")
            for e in owed_features(record, status)
        }
        waived = [reason.message for reason in record.reasons] + list((earlier | features).values())
        override = Override(round=round, verdict=round.verdicts.latest("id"), head=record.head, waived=waived)
        override.actor, override.reason, override.by_author = actor.name, reason, wrote(actor, round)
        journal.add(override)
        announce(journal, EventKind.OVERRIDE, round)
        seal(journal, round)
    return override


def settle_escalation(
    actor: Actor, round: Round, choice: Literal["merge", "revise", "hold", "abandon"], reason: str
) -> None:
    """A lead merges anyway, which is an override, or requests the revision, holds, or abandons the change."""
    require(actor, round.repository, Access.LEAD, person=True)
    reason = required_reason(reason, "Settling an escalation")
    with on_round(round, actor, "settle_escalation") as journal:
        refuse_overtaken(round, "be settled")
        if round.outcome != Outcome.ESCALATED:
            raise Conflict("not_escalated", f"Round {round.pk} is {round.outcome}, not escalated.")
        if choice == "merge":
            override_verdict(actor, round, reason)
            return
        journal.add(EscalationChoice(round=round, choice=choice, actor=actor.name, reason=reason))
        close(journal, round)
        if choice == "abandon":
            end(journal, round.artifact, Artifact.State.CLOSED)
            forge().close(round)


def answer_audit(actor: Actor, round: Round, key: str, accepted: bool, note: str) -> None:
    """Where no reviewer answered for an earlier finding, a person does, and the verdict is issued again."""
    require(actor, round.repository, Access.REVIEWER, person=True)
    note = required_reason(note, "An answer to the audit")
    with on_round(round, actor, "answer_audit") as journal:
        refuse_overtaken(round, "take an answer", states=(RoundState.CLOSED, RoundState.TRIAGE))
        finding = find_finding(round.seat, key)
        if not any(
            entry.finding == finding.key and entry.status == "unanswered" for entry in build_record(round).audit
        ):
            raise Conflict(
                "not_unanswered", f"The audit of round {round.pk} is not waiting for an answer on {finding.key}."
            )
        blockers = [prior.id for prior in round.opening.profile.prior if prior.severity is Severity.BLOCKER]
        if accepted and finding.key in blockers:
            refuse_author(actor, round, f"answer for the blocker {finding.key}")
        said = {"actor": actor.name, "reason": note, "by_author": wrote(actor, round)}
        journal.add(PersonalAnswer(round=round, finding=finding, accepted=accepted, **said))
        if round.state == RoundState.CLOSED:
            close(journal, round)


def refuse_overtaken(round: Round, what: str, *, states: tuple[RoundState, ...] = (RoundState.CLOSED,)) -> None:
    if round.policy_name == IMPORTED:
        raise Conflict("imported", f"Round {round.pk} was imported, so it cannot {what}.")
    if round.state not in states:
        waiting = "waiting for triage" if round.state == RoundState.TRIAGE else round.state
        raise Conflict("no_verdict", f"Round {round.pk} is {waiting}, so it cannot {what}.")
    round.artifact.refresh_from_db(fields=["head"])
    later = (
        round.artifact.rounds.filter(pk__gt=round.pk).exclude(state__in=[RoundState.VOID, RoundState.CANCELLED]).last()
    )
    if later or is_stale(round):
        moved = "the head has moved. A verdict covers one revision, so review the new head first"
        if round.undermined_at:
            moved = "a finding was reopened after its verdict, so review the change again first"
        cause = f"round {later.pk} has followed it" if later else moved
        raise Conflict("stale", f"Round {round.pk} cannot {what}: {cause}.")
