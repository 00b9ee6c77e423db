"""How every command about a round ends: it prints the round as it now stands."""

from ledger.cli import backend
from ledger.cli.terminal.next_steps import print_next_steps
from ledger.cli.terminal.round import print_round
from ledger.cli.terminal.screen import print_json
from reviews.backend.shapes import Document
from reviews.rules.record.record import RoundRecord


def print_record(document: Document, as_json: bool) -> None:
    if as_json:
        print_json(document, sealed=True)
        return
    record = RoundRecord.model_validate(document)
    print_round(record)
    print_next_steps(record, bool(record.revision_request) and backend.rounds.rounds_left(record.id) <= 0)
