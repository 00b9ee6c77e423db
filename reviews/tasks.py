"""What the queue's workers run. A task may arrive twice, late or never, and none of that matters."""

from reviews.actions.claims import claim_round, release_claim
from reviews.queries.record import rounds
from reviews.runner import run_stage


def work_on_round(round_id: int) -> None:
    """One stage of one round."""
    round = rounds().filter(pk=round_id).first()
    claim = round and claim_round(round)
    if round and claim:
        run_stage(round, claim)
        # After a crash the lease runs out and the sweeper wakes the round, so a fault cannot spin.
        release_claim(round, claim)
