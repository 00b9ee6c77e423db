"""What differs between two revisions of a change, judged by their diffs alone, so that a rebase is no change."""

from collections import Counter, deque
from dataclasses import replace

from reviews.rules.changes.diff import FileDiff, Hunk, Line
from reviews.rules.text import canonical, digest

_CONTEXT = 3


def fingerprint(files: list[FileDiff]) -> str:
    """The same for two revisions that make the same edits after the same lines, whatever those lines' numbers."""
    edits = [
        [file.path, file.old_path, file.mode, file.blobs if file.binary else "", _edits(file)]
        for file in sorted(files, key=lambda file: file.path)
    ]
    return digest(canonical(edits))


def change_since(then: list[FileDiff], now: list[FileDiff]) -> list[FileDiff]:
    """The edits that are new, and the earlier ones that were taken back, placed in the present files."""
    earlier = {file.path: file for file in then}
    renamed = {file.old_path: file for file in then}
    changed = []
    for file in now:
        before = earlier.get(file.path) or renamed.get(file.old_path)
        if before is None or (file.binary and file.blobs != before.blobs):
            changed.append(file)
            continue
        earlier.pop(before.path, None)
        if _edits(file) != _edits(before):
            hunks = _hunks_since(before, file)
            # The same lines in another order: nothing says which moved, so all of them count.
            changed.append(replace(file, status="modified", hunks=hunks) if hunks else file)
    return changed + [FileDiff(file.path, file.path, hunks=[_taken_back(file)]) for file in earlier.values()]


def _edits(file: FileDiff) -> list[str]:
    """Each edited line, with the base's lines above it: the same text in another place is another edit."""
    edits = []
    for hunk in file.hunks:
        above: deque[str] = deque(maxlen=_CONTEXT)
        for line in hunk.lines:
            if line.sign != " ":
                edits.append("\n".join([*above, line.sign + line.text]))
            if line.sign != "+":
                above.append(line.text)
    return edits


def _hunks_since(before: FileDiff, file: FileDiff) -> list[Hunk]:
    old = [line for hunk in before.hunks for line in hunk.lines if line.sign != " "]
    new = [(place, line) for hunk in file.hunks for place, line in hunk.placed() if line.sign != " "]
    pairs = _common(_edits(before), _edits(file))
    added: set[int] = set()
    removed: dict[int, list[str]] = {}
    shift, at_old, at_new = 0, 0, 0
    for next_old, next_new in [*pairs, (len(old), len(new))]:
        for line in old[at_old:next_old]:
            place = new[at_new][0] if at_new < next_new else max(1, (line.new or line.old or 1) + shift)
            if line.sign == "+":
                removed.setdefault(place, []).append(line.text)
            else:
                removed.setdefault(place, [])
        for place, line in new[at_new:next_new]:
            if line.sign == "+":
                added.add(place)
            else:
                removed.setdefault(place, []).append(line.text)
        if next_new < len(new) and (was := old[next_old].new):
            shift = new[next_new][0] - was
        at_old, at_new = next_old + 1, next_new + 1
    return _assemble(file.shown_lines(), added, {place: texts for place, texts in removed.items() if texts})


def _common(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Positions of equal edits, in order. Greedy, so it may call a moved edit new, and never the reverse."""
    left_old, left_new = Counter(old), Counter(new)
    pairs, i, j = [], 0, 0
    while i < len(old) and j < len(new):
        equal = old[i] == new[j]
        # Pass over the edit that the other side has run out of, else the one in surplus.
        drop_old = not left_new[old[i]] or (left_old[new[j]] > 0 and left_old[old[i]] > left_new[old[i]])
        if equal:
            pairs.append((i, j))
        if equal or drop_old:
            left_old[old[i]] -= 1
            i += 1
        if equal or not drop_old:
            left_new[new[j]] -= 1
            j += 1
    return pairs


def _assemble(shown: dict[int, str], added: set[int], removed: dict[int, list[str]]) -> list[Hunk]:
    marks = added | set(removed)
    places = marks | {near for mark in marks for near in range(mark - _CONTEXT, mark + _CONTEXT + 1) if near in shown}
    hunks: list[Hunk] = []
    expected = None
    for place in sorted(places):
        if place != expected:
            hunks.append(Hunk(place, place))
        hunks[-1].lines += [Line("-", place, None, text) for text in removed.get(place, ())]
        if place in shown:
            hunks[-1].lines.append(Line("+" if place in added else " ", place, place, shown[place]))
        expected = place + 1 if place in shown else None
    return hunks


def _taken_back(file: FileDiff) -> Hunk:
    lines = [Line("-", line.new, None, line.text) for hunk in file.hunks for line in hunk.lines if line.sign == "+"]
    start = file.hunks[0].new_start if file.hunks else 1
    return Hunk(start, start, lines=lines)
