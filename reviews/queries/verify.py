"""Checking the ledger: each chain link by link, every fact against its newest digest, and outside checkpoints."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from django.db.models import QuerySet

from reviews.access import Actor, visible_repositories
from reviews.models import Chain, Entry, Fact, RedactionPermit, Repository
from reviews.models.base import row_digest
from reviews.models.belonging import path_to
from reviews.models.guards import fact_models, unguarded_tables
from reviews.queries.snapshot import snapshot
from reviews.rules.record.sealing import ChainMark, Problem, link

# Entries and blobs can be megabytes each.
_CHUNK = 200


@dataclass
class Verification:
    problems: list[Problem] = field(default_factory=list)
    entries: int = 0
    rows: int = 0
    checkpoints: list[ChainMark] = field(default_factory=list)  # the chains' ends, as they were checked


def verify_ledger(
    repositories: Iterable[Repository] | None = None, checkpoints: Iterable[ChainMark] = ()
) -> list[Problem]:
    """Empty if all is well. By default, the whole ledger."""
    return examine_ledger(repositories, checkpoints).problems


def examine_for(actor: Actor, checkpoints: Iterable[ChainMark] = ()) -> Verification:
    """All that the actor may see. Only the whole ledger shows a row that belongs to no repository."""
    everything = actor.is_admin and actor.only_repository is None
    return examine_ledger(None if everything else visible_repositories(actor), checkpoints)


def examine_ledger(
    repositories: Iterable[Repository] | None = None, checkpoints: Iterable[ChainMark] = ()
) -> Verification:
    result = Verification()
    # A scratch database holds the digests, so memory does not grow with the ledger.
    with snapshot(), closing(sqlite3.connect("")) as digests:
        digests.execute("CREATE TABLE newest (model, id, digest, entry, PRIMARY KEY (model, id)) WITHOUT ROWID")
        chosen = list(Repository.objects.order_by("name") if repositories is None else repositories)
        for repository in chosen:
            result.problems += _chain(repository, digests, result)
        for model in fact_models():
            rows = model._default_manager.all()
            if repositories is not None:
                rows = rows.filter(**{f"{path_to(model, Repository)}__in": [one.pk for one in chosen]})
            result.problems += _rows(rows, digests, result)
        result.problems += _checkpoints(chosen, checkpoints)
        result.problems += _guards()
    return result


def present_checkpoints(repositories: Iterable[Repository]) -> list[ChainMark]:
    ends = Chain.objects.filter(repository__in=list(repositories)).order_by("repository__name")
    return [ChainMark(*end) for end in ends.values_list("repository__name", "sequence", "hash")]


def _chain(repository: Repository, digests: sqlite3.Connection, result: Verification) -> Iterator[Problem]:
    name, last, last_hash = repository.name, 0, ""
    entries = Entry.objects.filter(repository=repository).order_by("sequence")
    for sequence, text, previous, hash in entries.values_list("sequence", "text", "previous", "hash").iterator(_CHUNK):
        result.entries += 1
        where = f"Entry {sequence} of {name}"
        if sequence != last + 1:
            gone = (
                f"Entry {last + 1} of {name} is"
                if sequence == last + 2
                else f"Entries {last + 1} to {sequence - 1} of {name} are"
            )
            yield Problem("entry_removed", f"{gone} missing.")
        elif previous != last_hash:
            yield Problem("chain_broken", f"{where} does not follow from the one before it.")
        if link(previous, text) != hash:
            yield Problem("entry_changed", f"{where} was changed: its text does not fit its hash.")
        try:
            said = json.loads(text)
            if (said["repository"], said["sequence"]) != (name, sequence):
                origin = f"entry {said['sequence']} of {said['repository']}"
                yield Problem("entry_moved", f"{where} is out of place: it was written as {origin}.")
            by = f"entry {sequence} of {name} ({said['action']} by {said['actor']})"
            noted = [(model, int(pk), one, by) for model, rows in said["rows"].items() for pk, one in rows.items()]
            digests.executemany("INSERT OR REPLACE INTO newest VALUES (?, ?, ?, ?)", noted)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, sqlite3.ProgrammingError):
            yield Problem("entry_changed", f"{where} cannot be read.")
        last, last_hash = sequence, hash
    end = Chain.objects.filter(repository=repository).values_list("sequence", "hash").first()
    if end != (last, last_hash):
        says = f"is recorded as entry {end[0]} ({end[1][:12]})" if end else "is not recorded"
        yield Problem("chain_cut", f"The chain of {name} stops at entry {last} ({last_hash[:12]}), but its end {says}.")
    result.checkpoints.append(ChainMark(name, last, last_hash))


def _rows(rows: QuerySet[Fact], digests: sqlite3.Connection, result: Verification) -> Iterator[Problem]:
    """Walks the table and the journal's digests side by side, both in the order of their ids."""
    model = rows.model
    kind = model.__name__
    noted = digests.execute("SELECT id, digest, entry FROM newest WHERE model = ? ORDER BY id", [kind.lower()])
    expected, pk = noted.fetchone(), 0
    try:
        for row in rows.order_by("pk").values(*model.recorded_columns()).iterator(_CHUNK):
            result.rows += 1
            pk = row["id"]
            while expected and expected[0] < pk:
                yield _removed(kind, expected)
                expected = noted.fetchone()
            if not expected or expected[0] > pk:
                yield Problem("row_added", f"{kind} {pk} was added outside the journal: no entry wrote it.")
                continue
            if row_digest(row) != expected[1]:
                yield Problem("row_changed", f"{kind} {pk} was changed after {expected[2]} wrote it.")
            expected = noted.fetchone()
    except (ValueError, TypeError, AttributeError) as error:
        yield Problem("row_changed", f"{kind} {pk}, or the next, holds a value that cannot be read: {error}.")
        return
    yield from (_removed(kind, rest) for rest in ([expected, *noted] if expected else []))


def _removed(kind: str, noted: tuple[int, str, str]) -> Problem:
    return Problem("row_removed", f"{kind} {noted[0]} is missing; {noted[2]} wrote it.")


def _checkpoints(repositories: list[Repository], checkpoints: Iterable[ChainMark]) -> Iterator[Problem]:
    ids = {repository.name: repository.pk for repository in repositories}
    for name, sequence, hash in checkpoints:
        entry = Entry.objects.filter(repository=ids.get(name, 0), sequence=sequence)
        found = entry.values_list("hash", flat=True).first()
        if name not in ids:
            yield Problem("checkpoint_unknown", f"A checkpoint names {name}, which is not among those checked.")
        elif found is None:
            yield Problem(
                "chain_cut", f"The chain of {name} was cut off: a checkpoint holds entry {sequence}, which is gone."
            )
        elif found != hash:
            yield Problem(
                "chain_rewritten", f"The chain of {name} was rewritten: entry {sequence} differs from its checkpoint."
            )


def _guards() -> Iterator[Problem]:
    for table in unguarded_tables():
        yield Problem("unguarded", f"The table {table} has lost the triggers that refuse changes.")
    if RedactionPermit.objects.exists():
        yield Problem("unguarded", "A redaction permit was left in the database, so facts can be changed.")
