"""Writing facts. Every write goes through a Journal, which appends to the chain in the same transaction."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, repeat
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, connections, transaction
from django.db.models import BooleanField, ForeignKey, IntegerField, Max
from django.utils import timezone

from reviews.access import LEDGER, Actor
from reviews.errors import Refusal
from reviews.models import Blob, Chain, Fact, Repository, Round, Ticket
from reviews.models.base import Act
from reviews.rules.record.sealing import link
from reviews.rules.text import canonical, clean, digest
from reviews.secrets.masking import mask

Row = TypeVar("Row", bound=Fact)
_BATCH = 2_000
_MANY = 200
_CHANGING = (*Round.lifecycle, *Round.volatile)


class Journal:
    def __init__(self, repository: Repository, actor: Actor, action: str) -> None:
        self.repository, self.actor, self.action = repository, actor, action
        self.detail: dict[str, Any] = {}  # ids and digests only: an entry can never be redacted
        self._rows: dict[str, dict[str, str]] = {}

    def add(self, row: Row) -> Row:
        return self.add_all([row])[0]

    def add_all(self, rows: list[Row]) -> list[Row]:
        for act in (row for row in rows if isinstance(row, Act)):
            act.actor_kind = {LEDGER.name: LEDGER.kind, self.actor.name: self.actor.kind}.get(act.actor)
            act.reason = act.reason and mask(act.reason)
        if len(rows) > _MANY and connection.vendor == "sqlite":
            _insert_many(rows)
        elif rows:
            type(rows[0])._default_manager.bulk_create(rows, batch_size=_BATCH)
        for row in rows:
            self.note(row)
        return rows

    def change(self, row: Fact, **lifecycle: Any) -> None:
        """The caller holds the lock that covers the row, and read the row under it."""
        self.change_all([row], **lifecycle)

    def change_all(self, rows: list[Row], **lifecycle: Any) -> None:
        if rows and lifecycle:
            type(rows[0])._default_manager.filter(pk__in=[row.pk for row in rows]).update(**lifecycle)
        for row in rows:
            for name, value in lifecycle.items():
                setattr(row, name, value)
            self.note(row)

    def note(self, row: Fact) -> None:
        self._rows.setdefault(row._meta.model_name or "", {})[str(row.pk)] = row.row_digest()

    def store(self, ticket_id: int, text: str) -> int:
        return self.store_all(ticket_id, [text])[0]

    def store_all(self, ticket_id: int, texts: Iterable[str]) -> list[int]:
        """The id of each text's blob. The caller holds the ticket's lock."""
        keyed = [(digest(text), text) for text in texts]
        wanted, ids = dict(keyed), dict[str, int]()
        keys = iter(wanted)
        while batch := list(islice(keys, _BATCH)):
            ids.update(Blob.objects.filter(ticket=ticket_id, digest__in=batch).values_list("digest", "id"))
        new = [Blob(ticket_id=ticket_id, digest=key, text=text) for key, text in wanted.items() if key not in ids]
        ids.update((blob.digest, blob.pk) for blob in self.add_all(new))
        return [ids[key] for key, _ in keyed]

    def next_sequence(self) -> int:
        """Locks the chain until the transaction ends."""
        return self._chain().sequence + 1

    def append(self) -> None:
        """Write one entry for all that was noted since the last. Left to the end, it holds the chain least long."""
        if not self._rows:
            return
        chain = self._chain()
        chain.sequence += 1
        text = canonical(
            {
                "repository": self.repository.name,
                "sequence": chain.sequence,
                "at": timezone.now().isoformat(),
                "actor": self.actor.name,
                "action": self.action,
                "detail": self.detail,
                "rows": self._rows,
            }
        )
        previous, chain.hash = chain.hash, link(chain.hash, text)
        self.repository.entries.create(sequence=chain.sequence, text=text, previous=previous, hash=chain.hash)
        chain.save(update_fields=["sequence", "hash"])
        self._rows = {}

    def _chain(self) -> Chain:
        return Chain.objects.select_for_update().get(repository=self.repository)


def _insert_many(rows: list[Row]) -> None:
    """On SQLite every other writer waits meanwhile, and `bulk_create` takes three times as long.

    The transaction has the database to itself, and no fact is ever deleted, so the next ids are known.
    """
    model, database = type(rows[0]), connections["default"]
    fields, quote = model._meta.concrete_fields, database.ops.quote_name
    last = model._default_manager.aggregate(last=Max("id"))["last"] or 0
    for id, row in enumerate(rows, last + 1):
        row.id, row._state.adding, row._state.db = id, False, database.alias
    columns = []
    for field in fields:
        values = map(attrgetter(field.attname), rows)
        is_number = isinstance(field, IntegerField | BooleanField | ForeignKey)
        columns.append(values if is_number else map(field.get_db_prep_save, values, repeat(database)))
    names, places = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    with database.cursor() as cursor:
        statement = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({places})"
        cursor.executemany(statement, list(zip(*columns, strict=True)))


@contextmanager
def journalled(repository: Repository, actor: Actor, action: str) -> Iterator[Journal]:
    with transaction.atomic():
        journal = Journal(repository, actor, action)
        yield journal
        journal.append()


@contextmanager
def on_ticket(ticket: Ticket, actor: Actor, action: str) -> Iterator[Journal]:
    """Holds the ticket's lock, which covers its seats, rounds and findings."""
    with journalled(ticket.repository, actor, action) as journal:
        lock(ticket)
        yield journal


@contextmanager
def on_round(round: Round, actor: Actor, action: str) -> Iterator[Journal]:
    """Holds the ticket's lock, and brings `round` up to date under it."""
    with journalled(round.repository, actor, action) as journal:
        lock(round.ticket)
        present = Round.objects.values_list(*_CHANGING).get(pk=round.pk)
        for name, value in zip(_CHANGING, present, strict=True):
            setattr(round, Round._meta.get_field(name).attname, value)  # type: ignore[union-attr]
        journal.detail["round"] = round.pk
        yield journal


def lock(row: Fact) -> None:
    # On SQLite a transaction has the whole database to itself.
    if connection.features.has_select_for_update:
        # The weaker lock lets other transactions insert rows that refer to this one.
        list(type(row)._default_manager.select_for_update(no_key=True).filter(pk=row.pk).values_list("pk"))


def required_reason(reason: str, what: str) -> str:
    if not reason.strip():
        raise Refusal("reason_required", f"{what} needs a reason.")
    return clean(reason.strip())
