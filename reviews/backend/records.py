"""Exports, reports, verification and redaction. `filters` choose rounds, in the words that people write."""

import base64
from collections.abc import Iterable
from contextlib import suppress

import tzlocal

from reviews.access import visible_repositories
from reviews.actions.admin import signing_keys
from reviews.actions.admin.signing_keys import present_key
from reviews.actions.decisions import redaction
from reviews.actions.decisions.redaction import wipe_free_space as wipe_free_space
from reviews.analytics.catalogue import TOPICS, find_topic, replay_topic
from reviews.analytics.figures import Summary, Table
from reviews.analytics.replays import replay_records as replay_records
from reviews.analytics.rows import rows_behind
from reviews.analytics.selection import Selection, select, zone_of
from reviews.backend.lookup import acting, chosen_repository, chosen_round
from reviews.backend.shapes import Report, Verified
from reviews.formats.secret import Secret
from reviews.formats.signed.keys import public_pem
from reviews.queries import exports
from reviews.queries.lookup import find_seat, find_ticket
from reviews.queries.signed import pack, statements
from reviews.queries.verify import examine_ledger, present_checkpoints
from reviews.rules.changes.criteria import TicketKey
from reviews.rules.deciding.counterfactual import Variation
from reviews.rules.record.sealing import ChainMark


def export_round(id: int, format: str) -> Iterable[str]:
    if format == "intoto":
        return statements.signed_verdict(chosen_round(id), present_key()).chunks
    return exports.export_round(chosen_round(id), format).chunks


def export_dossier(repo: str | None, seat: str, format: str) -> Iterable[str]:
    return exports.export_dossier(find_seat(chosen_repository(repo), seat), format).chunks


def export_range(filters: dict[str, str], zone: str | None, format: str) -> Iterable[str]:
    return exports.export_selection(_selection(filters, zone), format).chunks


def work_item_files(repo: str | None, ticket: int | TicketKey) -> dict[str, str]:
    return dict(exports.work_item_files(find_ticket(chosen_repository(repo), ticket)))


def checkpoints(repo: str | None) -> list[ChainMark]:
    return list(present_checkpoints([chosen_repository(repo)] if repo else visible_repositories(acting())))


def signed_checkpoints(repo: str | None) -> list[str]:
    return statements.signed_checkpoints(checkpoints(repo), present_key())


def audit_pack(filters: dict[str, str], zone: str | None) -> str:
    """A zip file, in base64."""
    return base64.b64encode(pack.audit_pack(acting(), _selection(filters, zone), present_key)).decode()


def present_public_key() -> str:
    """From the private key itself, so that whoever owns only the database cannot put their own in its place."""
    return public_pem(present_key().public_key())


def public_keys() -> list[str]:
    """As PEM, the newest first. Empty until the first is made."""
    return statements.public_pems()


def rotate_key() -> None:
    signing_keys.rotate_key(acting())


def verify(repo: str | None, marks: list[ChainMark]) -> Verified:
    repository = chosen_repository(repo) if repo else None
    marks = [mark for mark in marks if not repository or mark.repository == repository.name]
    result = examine_ledger([repository] if repository else None, marks)
    return Verified(result.problems, result.entries, result.rows, result.checkpoints, marks)


def report_names() -> list[str]:
    return list(TOPICS)


def report(name: str, filters: dict[str, str], zone: str | None, figure: str | None = None) -> Report:
    """With a figure's key, the report is one table of the rows behind that figure."""
    topic = find_topic(name)
    selection = _selection(filters, zone, recent=topic.recent)
    title, summary = f"{topic.title}: {topic.question}", topic.summary(selection)
    if figure:
        behind = rows_behind(summary, figure, selection)
        table = Table("rows", behind.kind.capitalize(), behind.columns, list(behind.all_rows()))
        title, summary = behind.caption, Summary([], [table])
    return Report(topic.name, title, selection.in_words(), selection.filters_with_zone(), summary)


def replay(filters: dict[str, str], zone: str | None, variation: Variation) -> tuple[Summary, str]:
    """Also says in words which rounds were chosen."""
    selection = _selection(filters, zone, recent=True)
    return replay_topic(variation, most=None).summary(selection), selection.in_words()


def copies_of(secret: Secret) -> dict[str, int]:
    return {model.__name__: len(ids) for model, ids in redaction.find_copies(acting(), secret).items()}


def redact(secret: Secret, reason: str) -> tuple[dict[str, int], list[int]]:
    """How many rows of each kind held it, and the rounds that were sealed again."""
    done = redaction.redact(acting(), secret, reason)
    return done.rows, done.sealed_again


def _selection(filters: dict[str, str], zone: str | None, *, recent: bool = False) -> Selection:
    actor, here = acting(), None
    named = chosen_repository(filters["repo"]).name if "repo" in filters else ""
    with suppress(LookupError, ValueError, OSError):  # the zone is then UTC, and every report names its zone
        here = tzlocal.get_localzone()
    return select(actor, filters | {"repository": named}, zone=zone_of(actor, zone, here), recent=recent)
