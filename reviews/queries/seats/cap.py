"""The round cap."""

from reviews.models import Artifact, Finding, Grant, Round
from reviews.queries.seats.history import counting
from reviews.rules.policy.staffing import newcomers
from reviews.rules.vocabulary import Outcome


def rounds_left(artifact: Artifact, cap: int) -> int:
    """Rounds that requested changes since the last approval count against the cap, and a lead's grants for it."""
    overridden = set(Round.objects.filter(artifact=artifact, overrides__isnull=False).values_list("id", flat=True))
    rounds = counting(artifact.rounds.all())
    used, approved_at, before = rounds[0].opening.rounds_before if rounds else 0, 0, None
    for round in rounds:
        if round.outcome == Outcome.APPROVED or round.pk in overridden:
            used, approved_at = 0, round.pk
        elif round.outcome == Outcome.CHANGES_REQUESTED and not (before and (_repeats(before, round) or _idle(round))):
            used += 1
        before = round
    return cap + artifact.grants.filter(kind=Grant.Kind.ROUND, after_round__gte=approved_at).count() - used


def _idle(round: Round) -> bool:
    """The push left every file with an open finding alone, and nothing new was raised. It was no try at a fix."""
    raised = Finding.objects.filter(round__in=[round.pk, round.root_id], work_item__isnull=False)
    return round.opening.reading.idle and not raised.exists()


def _repeats(before: Round, round: Round) -> bool:
    """A pure rebase, or the same revision shown to a new reviewer. Neither spent one of the author's tries."""
    if (before.outcome, before.revision.fingerprint) != (round.outcome, round.revision.fingerprint):
        return False
    return before.revision.head != round.revision.head or bool(newcomers(before.policy, round.policy))
