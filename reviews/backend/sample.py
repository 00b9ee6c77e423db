"""The demo's ledger."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reviews.access import Actor
from reviews.actions.admin.local_user import local_user
from reviews.rules.text import counted
from reviews.rules.vocabulary import RoundState
from reviews.sample.history import make_history
from reviews.sample.story import review_the_shop


def build(folder: Path) -> Iterator[str]:
    """Says what it has made as it goes. The sample shows a person's decisions, whoever asks for it."""
    actor = replace(Actor.of(local_user()), is_admin=True)
    past = make_history(actor)
    yield f"{past.name}: {counted(past.rounds.count(), 'made-up round')}, to fill the reports"
    for round in review_the_shop(actor, folder):
        round.refresh_from_db()
        result = "void" if round.state == RoundState.VOID else round.outcome.replace("_", " ") or "waiting for triage"
        findings = counted(round.appearances.count(), "finding")
        yield f"{round.policy_name}: {round.generation.key}, round {round.number}: {round.title}: {findings}, {result}"
