from reviews.actions.journal import Journal
from reviews.actions.pipeline.alerts import update_alerts
from reviews.models import Round, Seal
from reviews.queries.rounds.record import as_shown, build_record
from reviews.rules.record.sealing import sealed_text
from reviews.rules.text import digest


def seal(journal: Journal, round: Round) -> None:
    """Store the record as it now stands. Every action that changes a finished round's record ends with this."""
    update_alerts(round.seat_id)
    text = sealed_text(as_shown(build_record(round, with_digests=True)))
    journal.append()
    # An entry of its own keeps the checkpoint in every export short.
    own = Journal(journal.repository, journal.actor, "seal")
    own.detail = {"round": round.pk, "record": digest(text)}
    own.add(Seal(round=round, record_id=own.store(round.ticket_id, text), sequence=own.next_sequence()))
    own.append()
