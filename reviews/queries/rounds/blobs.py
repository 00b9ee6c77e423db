"""Stored packets and code."""

from collections.abc import Iterable
from itertools import islice

from reviews.models import Blob, Revision, Snapshot
from reviews.rules.changes.diff import parse_diff
from reviews.rules.matching.tracking import Sources
from reviews.rules.record.packet import Packet
from reviews.rules.text import split_lines

_MOST_PARAMETERS = 20_000


def stored_packet(blob_id: int) -> Packet:
    """A stored packet has its diff's digest in place of the diff."""
    blob = Blob.objects.get(pk=blob_id)
    packet = Packet.model_validate_json(blob.text)
    if not packet.diff:
        return packet
    return packet.model_copy(update={"diff": Blob.objects.get(ticket=blob.ticket_id, digest=packet.diff).text})


def stored_files(revision_ids: Iterable[int], paths: Iterable[str]) -> dict[tuple[int, str], str]:
    """Whole files, by revision and path, where the ledger kept them."""
    files, revisions, wanted = dict[tuple[int, str], str](), set(revision_ids), iter(set(paths))
    while batch := list(islice(wanted, _MOST_PARAMETERS)):
        rows = Snapshot.objects.filter(revision__in=revisions, path__in=batch)
        files |= {(revision, path): text for revision, path, text in rows.values_list("revision", "path", "blob__text")}
    return files


def stored_lines(wanted: dict[int, set[str]]) -> dict[int, Sources]:
    """The numbered lines of files at revisions. A file that was not kept has the lines that its diff shows."""
    files = stored_files(wanted, (path for paths in wanted.values() for path in paths))
    lines = {
        revision: {
            path: dict(enumerate(split_lines(files[revision, path]), 1)) for path in paths if (revision, path) in files
        }
        for revision, paths in wanted.items()
    }
    lacking = [revision for revision, paths in wanted.items() if len(lines[revision]) < len(paths)]
    for revision, diff in Revision.objects.filter(pk__in=lacking).values_list("pk", "diff__text"):
        for file in parse_diff(diff):
            if file.path in wanted[revision] and file.status != "deleted":
                lines[revision].setdefault(file.path, file.shown_lines())
    return dict(lines)
