"""Where the lines of one revision are in another."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from reviews.rules.matching.alignment import align

Sources = Mapping[str, Mapping[int, str]]

_RENAME_SHARE = 0.5
_MOVED_CHARACTERS = 20  # As in git: less than this in common is chance, not a move.
_MOVED_AWAY_CHARACTERS = 60
_EDIT_RATIO = 0.6
_REACH = 40


@dataclass(frozen=True)
class Place:
    """Where a finding is now: the best estimate if its lines changed, and no line if its file is gone."""

    path: str | None
    line: int | None
    end_line: int | None
    changed: bool


class Text:
    """The known lines of a file, by position, without their indentation."""

    def __init__(self, lines: Mapping[int, str]) -> None:
        self.numbers = sorted(lines)
        self.lines = [lines[number].strip() for number in self.numbers]


class Revision:
    """The files as they are now."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._texts: dict[str, Text] = {}

    def text(self, path: str) -> Text:
        if path not in self._texts:
            self._texts[path] = Text(self.sources[path])
        return self._texts[path]

    @cached_property
    def occurrences(self) -> Mapping[str, list[tuple[str, int]]]:
        found = defaultdict(list)
        for path in sorted(self.sources):
            for at, line in enumerate(self.text(path).lines):
                found[line].append((path, at))
        return dict(found)


class Journey:
    """From one earlier revision to the present one."""

    def __init__(self, then: Sources, now: Revision, renames: Mapping[str, str]) -> None:
        self.then, self.now, self.renames = then, now, renames
        self._files: dict[str, _File] = {}

    def place(self, path: str | None, line: int | None, end_line: int | None) -> Place:
        if not path:
            return Place(None, None, None, False)
        if path not in self.then:
            # With nothing to compare, a file that is now part of the change cannot be called unchanged.
            new_path = self.renames.get(path, path)
            return Place(new_path, line, end_line, new_path in self.now.sources and new_path == path)
        file = self._file(path)
        if line is None:
            if file.is_same is None:
                file.is_same = file.path is not None and dict(self.then[path]) == dict(self.now.sources[file.path])
            return Place(file.path or path, None, None, not file.is_same)
        start, stop = bisect_left(file.old.numbers, line), bisect_left(file.old.numbers, max(line, end_line or 0) + 1)
        homes = [self._home(file, at) for at in range(start, stop)]
        if homes and homes[0] and all(home == (homes[0][0], homes[0][1] + step) for step, home in enumerate(homes)):
            new_path, new_at = homes[0]
            shift = self.now.text(new_path).numbers[new_at] - file.old.numbers[start]
            return Place(new_path, max(1, line + shift), end_line and max(1, end_line + shift), False)
        if homes and homes[0] and homes[0][0] != file.path:
            first = self.now.text(homes[0][0]).numbers[homes[0][1]]
            return Place(homes[0][0], first, end_line and first + max(0, end_line - line), True)
        if file.path is None:
            return Place(path, None, None, True)
        first = file.estimate(line)
        return Place(file.path, first, end_line and max(first, file.estimate(end_line)), bool(homes))

    def _file(self, path: str) -> "_File":
        if path not in self._files:
            old = Text(self.then[path])
            known = (name for name in (self.renames.get(path), path) if name in self.now.sources)
            new_path = next(known, None) or self._renamed(old)
            self._files[path] = _File(old, new_path, self.now.text(new_path) if new_path else Text({}))
        return self._files[path]

    def _renamed(self, old: Text) -> str | None:
        """The one new file that holds most of this one's lines."""
        lines = set(old.lines) - {""}
        shares = Counter(
            path
            for line in lines
            for path in {path for path, _ in self.now.occurrences.get(line, ())}
            if path not in self.then
        )
        best = min(shares, key=lambda path: (-shares[path], len(self.now.sources[path]), path), default=None)
        return best if best and shares[best] >= _RENAME_SHARE * len(lines) else None

    def _home(self, file: "_File", at: int) -> tuple[str, int] | None:
        if file.path and at in file.kept:
            return file.path, file.kept[at]
        if at not in file.moved:
            self._find_move(file, at)
        return file.moved[at]

    def _find_move(self, file: "_File", at: int) -> None:
        """Look for the longest run of removed lines around this one among the lines that were added."""
        old, runs = file.old.lines, []
        file.moved[at] = None
        around = [n for n in range(max(0, at - 3), min(len(old), at + 4)) if old[n] in self.now.occurrences]
        if at not in around:
            return
        rarest = min(around, key=lambda n: len(self.now.occurrences[old[n]]))
        starts = {(p, n + at - by) for by in (at, rarest) for p, n in self.now.occurrences[old[by]][:_REACH]}
        for path, new_at in sorted(starts):
            new, shift = self.now.text(path).lines, new_at - at
            owner = self._file(path) if path != file.path and path in self.then else file
            if owner.path == path and new_at in owner.taken:
                continue
            low, high = at, at
            for step in (-1, 1):
                n = at
                while 0 <= n < len(old) and 0 <= n + shift < len(new) and old[n] == new[n + shift]:
                    low, high, n = min(low, n), max(high, n + 1), n + step
            size = sum(map(len, old[low:high]))
            if size >= (_MOVED_CHARACTERS if path == file.path else _MOVED_AWAY_CHARACTERS):
                runs.append((size, path == file.path, path, shift, low, high))
        runs.sort(reverse=True)
        if runs and (len(runs) == 1 or runs[0][:2] != runs[1][:2]):
            _, _, path, shift, low, high = runs[0]
            for n in range(low, high):
                file.moved[n] = file.moved.get(n) or (path, n + shift)


class _File:
    def __init__(self, old: Text, path: str | None, new: Text) -> None:
        self.old, self.path, self.new = old, path, new
        self.kept = align(old.lines, new.lines)
        self.taken = set(self.kept.values())
        self.moved: dict[int, tuple[str, int] | None] = {}
        self.is_same: bool | None = None  # once it has been asked
        self._survivors = sorted(self.kept)

    def estimate(self, line: int) -> int:
        """The line itself, else the one most like it among those that replaced it, else where it would be."""
        at = bisect_left(self.old.numbers, line)
        known = at < len(self.old.numbers) and self.old.numbers[at] == line
        if known and at in self.kept:
            return self.new.numbers[self.kept[at]]
        if known and (home := self.moved.get(at)) and home[0] == self.path:
            return self.new.numbers[home[1]]
        index = bisect_left(self._survivors, at)
        above = self._survivors[index - 1] if index else -1
        start = self.kept.get(above, -1) + 1
        stop = self.kept[self._survivors[index]] if index < len(self._survivors) else len(self.new.lines)
        if not known or not self.new.lines:
            return line + (self.new.numbers[start - 1] - self.old.numbers[above] if index else 0)
        expected = min(start + at - above - 1, max(start, stop - 1), len(self.new.lines) - 1)
        matcher = SequenceMatcher(None, b=_words(self.old.lines[at]), autojunk=False)
        best, best_ratio = expected, _EDIT_RATIO
        for new_at in sorted(
            range(max(start, expected - _REACH), min(stop, expected + _REACH)), key=lambda n: abs(n - expected)
        ):
            matcher.set_seq1(_words(self.new.lines[new_at]))
            if (ratio := matcher.quick_ratio()) > best_ratio:
                best, best_ratio = new_at, ratio
        return self.new.numbers[best]


def _words(line: str) -> list[str]:
    return re.findall(r"\w+", line[:500])
