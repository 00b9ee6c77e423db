"""Keeping enough of a revision that its record opens after the commits are gone."""

from collections.abc import Iterable

from reviews.actions.journal import Journal
from reviews.models import Artifact, Revision, Snapshot
from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile, FileKind
from reviews.rules.changes.interdiff import fingerprint
from reviews.rules.text import clean
from reviews.sources.batches import in_batches
from reviews.sources.change import Change
from reviews.sources.git import Git

_LARGEST_SNAPSHOT = 2_000_000


def store_revision(
    journal: Journal, artifact: Artifact, change: Change, diffs: list[FileDiff], files: list[ChangedFile]
) -> Revision:
    same = {"head": change.head, "base": change.base}
    if revision := artifact.revisions.filter(**same).first():
        return revision
    diff = journal.store(artifact.seat.ticket_id, change.diff)
    revision = journal.add(Revision(artifact=artifact, diff_id=diff, fingerprint=fingerprint(diffs), **same))
    _add_snapshots(journal, revision, change.documents)
    passed_over = (FileKind.LOCK, FileKind.GENERATED, FileKind.LINK)
    keep_files(journal, revision, change.git, (f.path for f in files if f.kind not in passed_over and not f.binary))
    return revision


def keep_files(journal: Journal, revision: Revision, git: Git | None, paths: Iterable[str]) -> None:
    wanted = set(paths)
    if git is None or not wanted:
        return
    wanted.difference_update(revision.snapshots.values_list("path", flat=True))
    for files in in_batches(git, revision.head, sorted(wanted), _LARGEST_SNAPSHOT):
        _add_snapshots(journal, revision, {path: clean(data.decode(errors="replace")) for path, data in files.items()})


def _add_snapshots(journal: Journal, revision: Revision, texts: dict[str, str]) -> None:
    blobs = journal.store_all(revision.artifact.seat.ticket_id, texts.values())
    journal.add_all(
        [Snapshot(revision=revision, path=path, blob_id=blob) for path, blob in zip(texts, blobs, strict=True)]
    )
