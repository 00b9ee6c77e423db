"""Bringing a round's commits to this host. This uses the network: call it outside transactions."""

from datetime import timedelta

from django.db.models import Max
from django.utils import timezone

from reviews.access import LEDGER
from reviews.actions.forge import forge
from reviews.actions.journal import on_round
from reviews.actions.pipeline.cancel import cancel
from reviews.config import load_config
from reviews.models import Round
from reviews.rules.vocabulary import RoundState


def fetched_or_ended(round: Round) -> bool:
    """Whether this host has the round's commits. A round that for long no worker could fetch is cancelled."""
    cause = forge().fetch(round) if round.state == RoundState.RUNNING else ""
    if cause:
        minutes = load_config().stranded_minutes
        with on_round(round, LEDGER, "cancel_round") as journal:
            signs = round.assignments.aggregate(ended=Max("ended_at"), due=Max("deadline"))
            signs |= round.triages.aggregate(triaged=Max("created_at"))
            idle_since = max(
                filter(None, [round.created_at, round.lease_until, forge().next_push(round), *signs.values()])
            )
            if round.state == RoundState.RUNNING and idle_since < timezone.now() - timedelta(minutes=minutes):
                cancel(journal, round, f"For {minutes:g} minutes no worker could fetch its commits. {cause}")
    return not cause
