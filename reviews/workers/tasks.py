"""What the queue's workers run. A task may arrive twice, late or never, and none of that matters."""

import logging
import time

from reviews.queries.rounds.record import round_by_id
from reviews.workers.claims import claim_round, release_claim
from reviews.workers.runner import run_stage, waiting_out

log = logging.getLogger(__name__)


def work_on_round(round_id: int) -> None:
    """One stage of one round."""
    try:
        round = waiting_out(lambda: round_by_id(round_id))
        claim = round and claim_round(round)
        if not (round and claim):
            return
        stage, start = round.stage, time.monotonic()
        waiting_out(lambda: run_stage(round, claim))
        waiting_out(lambda: release_claim(round, claim))
    except Exception:
        # The lease runs out before the sweeper wakes the round again, so a fault cannot spin.
        log.exception("Work on a round failed", extra={"round": round_id})
    else:
        facts = {"round": round_id, "stage": stage, "state": round.state, "outcome": round.outcome}
        log.info("Worked on a round", extra=facts | {"seconds": time.monotonic() - start})
