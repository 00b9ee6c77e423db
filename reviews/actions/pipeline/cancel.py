from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.events import EventKind, announce
from reviews.actions.journal import Journal, on_round
from reviews.actions.pipeline.assignments import end_open
from reviews.actions.pipeline.joining import join_reports
from reviews.actions.pipeline.seal import seal
from reviews.errors import Conflict
from reviews.models import Cancellation, Round
from reviews.queries.rounds.record import assignment_records, build_record
from reviews.rules.text import clean
from reviews.rules.vocabulary import RoundState


def cancel_round(actor: Actor, round: Round, reason: str = "") -> None:
    require(actor, round.repository, Access.REVIEWER)
    with on_round(round, actor, "cancel_round") as journal:
        if not round.is_live:
            raise Conflict("round_finished", f"Round {round.pk} is {round.state}, so it cannot be cancelled.")
        cancel(journal, round, clean(reason.strip()) or f"{actor.name} cancelled it.")


def cancel(journal: Journal, round: Round, reason: str) -> None:
    end_open(journal, round, "The round was cancelled.")
    if _has_unjoined_security_blocker(round):
        # As a finding it is carried into the next round, where only a person can dismiss it.
        join_reports(journal, round, build_record(round))
    journal.add(Cancellation(round=round, actor=journal.actor.name, reason=reason))
    journal.change(round, state=RoundState.CANCELLED, review_closed=True, closed_at=timezone.now())
    announce(journal, EventKind.ROUND_CANCELLED, round)
    seal(journal, round)


def _has_unjoined_security_blocker(round: Round) -> bool:
    reports = (
        [] if round.review_closed else [a.report for a in assignment_records(round, with_reports=True) if a.report]
    )
    return any(observation.is_security_blocker for report in reports for observation in report.findings)
