"""Resolutions that a revised plan or spec lists in a table of its own."""

from reviews.actions.journal import Journal
from reviews.actions.opening.asked import Asked
from reviews.models import Resolution
from reviews.queries.seats.history import Known, newest_round_id
from reviews.rules.changes.resolution_tables import listed_resolutions
from reviews.rules.text import decode
from reviews.rules.vocabulary import Status, Surface

# Under no account's name, since they are the author's claims and nobody's decisions.
_ACTOR = "the document's table"


def take_listed_resolutions(journal: Journal, asked: Asked, known: list[Known]) -> bool:
    """Whether there were any."""
    change = asked.change
    if asked.request.surface is Surface.REVIEW or not known:
        return False
    paths = [file.path for file in asked.examined.files if not file.binary]
    texts = map(decode, change.git.read_files(change.head, paths).values()) if change.git else change.documents.values()
    listed = {key: claim for text in texts for key, claim in listed_resolutions(text).items()}
    after = newest_round_id(asked.artifact.seat)
    rows = [
        Resolution(finding_id=one.pk, kind=claim[0], reason=claim[1], revision=change.head, actor=_ACTOR)
        for one in known
        if (claim := listed.get(one.last.id.lower())) and one.standing.takes_resolution(asked.policy)
        if one.standing.status not in (Status.CLAIMED, Status.UNTRIAGED)
    ]
    for row in rows:
        row.by_person, row.by_author, row.after_round = False, True, after
    return bool(journal.add_all(rows))
