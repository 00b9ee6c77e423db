"""Taking a leaked secret out of every stored copy. It is the one action that rewrites facts."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.apps import apps
from django.db import DataError, IntegrityError, OperationalError, connection, transaction
from django.db.models import CharField, JSONField, Model, Q, TextField
from django.db.models.functions import Cast
from pydantic import ValidationError

from reviews.access import Actor, require_admin
from reviews.actions.journal import Journal, lock, required_reason
from reviews.actions.pipeline.seal import seal
from reviews.errors import Conflict, Forbidden, Refusal
from reviews.formats.secret import Secret
from reviews.models import Blob, Entry, Fact, Redaction, RedactionPermit, Repository, Round, Ticket
from reviews.models.belonging import path_to
from reviews.models.packed import PackedTextField
from reviews.queries.rounds.record import rounds
from reviews.queries.verify import verify_ledger
from reviews.rules.record.packet import Packet
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import RoundState

Copies = dict[type[Model], list[int]]


@dataclass(frozen=True)
class Redacted:
    rows: Counter[str]  # by model
    sealed_again: list[int]


def find_copies(actor: Actor, secret: Secret) -> Copies:
    require_admin(actor)
    found = {model: _holders(model, secret) for model in apps.get_app_config("reviews").get_models()}
    return {model: ids for model, ids in found.items() if ids}


def redact(actor: Actor, secret: Secret, reason: str) -> Redacted:
    """In every repository at once. `wipe_free_space` comes after it."""
    if actor.is_bot:
        raise Forbidden("person_required", f"Only a person may redact, and {actor.name} is a bot.")
    reason = secret.scrubbed(required_reason(reason, "A redaction"))
    if secret.is_in(json.dumps([RoundRecord.model_json_schema(), Packet.model_json_schema()])):
        raise Refusal("bad_secret", "That text is a part of the record's own format, so it cannot be redacted.")
    copies = find_copies(actor, secret)
    if Entry in copies:
        message = "That text is in the journal itself, as a name or a digest, and an entry can never be changed."
        raise Refusal("bad_secret", message)
    repositories = list(Repository.objects.filter(pk__in=_owners(copies, Repository)).order_by("id"))
    # New digests would otherwise vouch for whatever else had been done to these rows.
    if repositories and (problems := verify_ledger(repositories)):
        raise Conflict("ledger_damaged", f"Nothing was redacted, since the ledger does not verify. {problems[0]}")
    try:
        with transaction.atomic():
            return _rewrite(actor, secret, reason, copies, repositories)
    except (IntegrityError, DataError, ValidationError):
        message = "Nothing was redacted: that text is a part of a name or a value that the record cannot do without."
        raise Refusal("bad_secret", message) from None


def wipe_free_space(tables: list[str]) -> bool:
    """Old versions of a row linger in the database's files. False if another connection kept some alive."""
    try:
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                for name in tables:
                    cursor.execute(f"VACUUM (FULL, ANALYZE) {apps.get_model('reviews', name)._meta.db_table}")
                return True
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return not cursor.fetchone()[0]
    except OperationalError:
        return False


def _rewrite(actor: Actor, secret: Secret, reason: str, copies: Copies, repositories: list[Repository]) -> Redacted:
    tickets = list(Ticket.objects.filter(pk__in=_owners(copies, Ticket)).order_by("id"))
    for owner in (*repositories, *tickets):
        lock(owner)
    if running := Round.objects.filter(ticket__in=tickets, state=RoundState.RUNNING).first():
        message = f"Round {running.pk} is running on a ticket that holds the secret, and could store it again."
        raise Conflict("round_running", f"{message} Wait for it, or cancel it.")
    journals = {repository.pk: Journal(repository, actor, "redact") for repository in repositories}
    permit = RedactionPermit.objects.create()
    noted: dict[int, int] = defaultdict(int)
    for model, ids in copies.items():
        for row in (row for pk in ids for row in model._default_manager.select_for_update(no_key=True).filter(pk=pk)):
            scrubbed = {column: secret.scrubbed(getattr(row, column)) for column in _text_columns(model)}
            model._default_manager.filter(pk=row.pk).update(**scrubbed)
            if isinstance(row, Fact):
                row.refresh_from_db()
                (repository,) = _owners({model: [row.pk]}, Repository)
                journals[repository].note(row)
                noted[repository] += 1
    permit.delete()
    for pk, journal in journals.items():
        journal.add(Redaction(repository_id=pk, actor=actor.name, reason=reason, rows=noted[pk]))
        journal.append()
    blobs = copies.get(Blob, [])
    showing = Q(seals__record__in=blobs) | Q(assignments__report__raw__in=blobs)
    finished = Round.objects.filter(showing, ticket__in=tickets, seals__isnull=False)
    again = [round for round in rounds().filter(pk__in=finished).order_by("id") if not round.is_live]
    for round in again:
        seal(journals[round.repository_id], round)
    return Redacted(Counter({model.__name__: len(ids) for model, ids in copies.items()}), [one.pk for one in again])


def _text_columns(model: type[Model]) -> list[str]:
    # A column named `secret` is a key that the ledger signs with. Everyone would know its replacement.
    fields = (field for field in model._meta.concrete_fields if isinstance(field, CharField | TextField | JSONField))
    return [field.name for field in fields if field.name != "secret"]


def _holders(model: type[Model], secret: Secret) -> list[int]:
    if not (columns := _text_columns(model)):
        return []
    rows = model._default_manager.all()
    # SQLite cannot look into packed text, so there every row is read.
    if connection.vendor != "sqlite" or not any(isinstance(field, PackedTextField) for field in model._meta.fields):
        texts = {f"{column}_as_text": Cast(column, TextField()) for column in columns}
        needles = (Q(**{f"{text}__contains": needle}) for text in texts for needle in secret.needles)
        rows = rows.alias(**texts).filter(reduce(or_, needles))
    return [pk for pk, *values in rows.values_list("pk", *columns).iterator(100) if secret.scrubbed(values) != values]


def _owners(copies: Copies, owner: type[Model]) -> set[int]:
    return {
        pk
        for model, ids in copies.items()
        if issubclass(model, Fact) and (path := path_to(model, owner))
        for pk in model._default_manager.filter(pk__in=ids).values_list(path, flat=True)
    }
