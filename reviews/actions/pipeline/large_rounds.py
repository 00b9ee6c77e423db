"""A round with many findings is worked out with no lock held, since on SQLite the lock stops every other writer."""

import json

from reviews.models import Chain, Entry, Observation, Round

MANY_FINDINGS = 500


def is_large(round: Round) -> bool:
    observations = Observation.objects.filter(report__assignments__round=round)
    return len(round.opening.profile.prior) > MANY_FINDINGS or observations[MANY_FINDINGS:].exists()


def end_of_journal(round: Round) -> int:
    return Chain.objects.values_list("sequence", flat=True).get(repository=round.repository_id)


def untouched_since(round: Round, sequence: int) -> bool:
    """Whether all that was written since is known to be about other tickets. The caller holds the ticket's lock."""
    entries = Entry.objects.filter(repository=round.repository_id, sequence__gt=sequence)
    about = {json.loads(text)["detail"].get("round") for text in entries.values_list("text", flat=True)}
    return None not in about and not round.ticket.rounds.filter(pk__in=about).exists()
