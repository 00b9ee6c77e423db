"""The code that an observation quotes fixes its line. Models copy code far better than they count lines."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from reviews.rules.changes.diff import FileDiff, parse_diff
from reviews.rules.changes.paths import PathMapper
from reviews.rules.deciding.locating import Files
from reviews.rules.record.packet import Packet
from reviews.rules.record.report import Observation, Spot

Lines = list[tuple[int, str]]  # those that are not blank, without their spaces

_FENCE = re.compile(r"^\s*```.*$", re.MULTILINE)
_AS_LISTED = re.compile(r"^ *(?:\d+ [+ ]?|[+-](?![+-]))")  # a line's number or sign, as a brief or a diff shows it
_LEFT_OUT = re.compile(r"\.{3}|…|\*{8}")  # by the reviewer, or by the masking of a secret
_MOST_LINES = 40
_MOST_FILES_SEARCHED = 200


class Quotes:
    def __init__(self, packet: Packet, paths: PathMapper, head: Files) -> None:
        self._packet, self._paths, self._head = packet, paths, head
        self._files = {file.path: file for file in packet.files}
        self._lines = cache(self._read)

    def place(self, seen: Observation) -> Observation:
        if not (quoted := _FENCE.sub("", seen.quote).strip()):
            return seen
        path = self._paths.normalise(seen.path) if seen.path else ""
        written = quoted.split("\n")[:_MOST_LINES]
        forms = [_pieces(written), _pieces([_AS_LISTED.sub("", line).strip().strip("`") for line in written])]
        if spots := [spot for form in forms for spot in _spots(path, self._lines(path), form)]:
            return self._moved(seen, path, min(spots, key=lambda spot: self._distance(spot, seen)))
        if path in self._diffs and any(any(_spots(path, _deleted(self._diffs[path]), form)) for form in forms):
            return seen
        others = list(self._files)[:_MOST_FILES_SEARCHED]
        found = [spot for other in others for form in forms for spot in _spots(other, self._lines(other), form)]
        if len(changed := {spot for spot in found if self._is_changed(spot)}) == 1:
            return self._moved(seen, path, changed.pop())
        return seen.model_copy(update={"misquoted": not found})

    def _distance(self, spot: Spot, seen: Observation) -> tuple[bool, bool, int]:
        """Of several alike, the one on the stated line, else one that changed, else the nearest."""
        first, stated = spot.line or 0, seen.line or 0
        return not first <= stated <= (spot.end_line or first), not self._is_changed(spot), abs(first - stated)

    def _is_changed(self, spot: Spot) -> bool:
        file = self._files.get(spot.path)
        return bool(file and spot.line and file.touches(spot.line, spot.end_line or spot.line))

    def _moved(self, seen: Observation, path: str, spot: Spot) -> Observation:
        stated = Spot(path=path, line=seen.line, end_line=seen.end_line)
        # A blocker may quote the old code that a changed line breaks, so its own line still counts for its scope.
        was_inside = self._is_changed(stated) or not path or (path in self._files and seen.line is None)
        flow = [stated] if seen.could_block and was_inside and not self._is_changed(spot) else []
        if flow and not path:
            return seen
        return seen.model_copy(update=dict(spot) | {"flow": [*seen.flow, *flow]})

    def _read(self, path: str) -> Lines:
        whole = self._head.lines(path) if path else None
        shown = self._diffs[path].shown_lines() if whole is None and path in self._diffs else {}
        numbered = enumerate(whole, 1) if whole else shown.items()
        return [(number, bare) for number, line in numbered if (bare := _bare(line))]

    @cached_property
    def _diffs(self) -> dict[str, FileDiff]:
        return {file.path: file for file in parse_diff(self._packet.diff)}


def _bare(line: str) -> str:
    return "".join(line.split())


def _deleted(file: FileDiff) -> Lines:
    """The base's side of the hunks."""
    lines = (line for hunk in file.hunks for line in hunk.lines if line.sign != "+")
    return [(line.old or 1, bare) for line in lines if (bare := _bare(line.text))]


def _pieces(lines: list[str]) -> list[list[str]]:
    """For each line, what stands between the parts that are left out. A line that is left out whole ends the quote."""
    quoted: list[list[str]] = []
    for line in filter(None, map(_bare, lines)):
        if pieces := list(filter(None, _LEFT_OUT.split(line))):
            quoted.append(pieces)
        elif quoted:
            break
    return quoted


def _spots(path: str, lines: Lines, quoted: list[list[str]]) -> Iterator[Spot]:
    for start in range(len(lines) - len(quoted) + 1) if quoted else ():
        if all(piece in lines[start + down][1] for down, pieces in enumerate(quoted) for piece in pieces):
            first, last = lines[start][0], lines[start + len(quoted) - 1][0]
            yield Spot(path=path, line=first, end_line=last if last > first else None)
