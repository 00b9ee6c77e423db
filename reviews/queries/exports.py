"""What can be exported. The caller has found it among what the actor may see."""

from reviews.formats.exports import Download, known_format, one_record
from reviews.models import Round
from reviews.queries.record import record_document


def export_round(round: Round, format: str) -> Download:
    return Download(f"round-{round.pk}", known_format(format), one_record(record_document(round), format))
