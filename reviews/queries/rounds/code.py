"""Stored code for pages: one file's diff, the lines around a finding, and the change since the last round."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from reviews.models import Appearance, Round
from reviews.queries.rounds.blobs import stored_files
from reviews.rules.changes.diff import FileDiff, Hunk, Line, parse_diff
from reviews.rules.changes.files import as_ranges
from reviews.rules.changes.interdiff import change_since
from reviews.rules.record.packet import Packet
from reviews.rules.text import split_lines
from reviews.rules.vocabulary import SECURITY, RoundState

_CONTEXT = 6
_BESIDE = 3
_LONGEST_EXCERPT = 60
_FILE_START = re.compile(r"\n(?=diff --git )")


@dataclass(frozen=True)
class StoredFile:
    path: str
    lines: dict[int, str]  # the whole file where it was kept, else what its diff shows
    diff: FileDiff | None
    suspect: set[int]  # the lines of security findings

    def around(self, line: int | None, end_line: int | None = None) -> list[Line]:
        """With the diff's marks, and its deleted lines in their places. Without a line, where the change begins."""
        placed = [pair for hunk in (self.diff.hunks if self.diff else []) for pair in hunk.placed()]
        changes = [place for place, one in placed if one.sign != " "]
        start = line or min(changes, default=1)
        first = max(1, start - _CONTEXT)
        last = min(max(start, end_line or start) + _CONTEXT, first + _LONGEST_EXCERPT)
        changed = defaultdict(list)
        for place, one in placed:
            if first <= place <= last:
                changed[place].append(one)
        rows = []
        for number in range(first, last + 1):
            rows += [one for one in changed[number] if one.sign == "-"][-_LONGEST_EXCERPT // 3 :]
            if number in self.lines:
                added = any(one.sign == "+" for one in changed[number])
                rows.append(Line("+" if added else " ", None, number, self.lines[number]))
        return rows


def with_context(diff: FileDiff, file: StoredFile, wanted: Collection[int]) -> list[Hunk]:
    """The diff's hunks, and among them the lines around each of those that it does not show."""
    shown = diff.shown_lines()
    near = {n for line in wanted if line not in shown for n in range(line - _BESIDE, line + _BESIDE + 1)}
    extra = [
        Hunk(first, first, "Not changed", [Line(" ", None, n, file.lines[n]) for n in range(first, last + 1)])
        for first, last in as_ranges([n for n in near if n in file.lines and n not in shown])
    ]
    return sorted([*diff.hunks, *extra], key=lambda hunk: hunk.new_start)


def stored_file(round: Round, revision_id: int, path: str, diff: FileDiff | None) -> StoredFile:
    text = stored_files([revision_id], [path]).get((revision_id, path))
    lines = dict(enumerate(split_lines(text), 1)) if text is not None else diff.shown_lines() if diff else {}
    # Those of every round of the seat, since a later round may show the line and not raise it again.
    security = Appearance.objects.filter(round__seat=round.seat_id, path=path, category=SECURITY)
    spans = set(security.values_list("line", "end_line"))
    spans |= {(p.line, p.end_line) for p in round.opening.profile.prior if (p.path, p.category) == (path, SECURITY)}
    suspect: set[int] = set()
    for first, last in spans:
        if first:
            suspect.update(range(first, min(last or first, first + _LONGEST_EXCERPT) + 1))
    return StoredFile(path, lines, diff, suspect)


def file_diff(diff: str, path: str) -> FileDiff | None:
    """Parses only the parts of the diff that may be this file's."""
    headed = ((part.partition("\n")[0], part) for part in _FILE_START.split(diff))
    parts = [part for head, part in headed if path in head or '"' in head or not head.startswith("diff --git ")]
    return next((file for file in parse_diff("\n".join(parts)) if file.path == path), None)


def round_before(round: Round) -> Round | None:
    """The last one that looked at another revision of the artifact."""
    earlier = round.artifact.rounds.filter(pk__lt=round.pk, state=RoundState.CLOSED)
    return earlier.exclude(revision__head=round.revision.head).select_related("revision").order_by("id").last()


def since_last_round(round: Round, before: Round, paths: Collection[str] | None = None) -> list[FileDiff]:
    bound = Packet.model_validate_json(round.packet_blob.text).bound
    if bound and bound.since == before.revision.head:
        files = parse_diff(bound.diff)
    else:
        files = change_since(parse_diff(before.revision.diff.text), parse_diff(round.revision.diff.text))
    return [file for file in files if paths is None or file.path in paths]
