"""Which line of a file became which, judged by content alone."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

_SMALL = 40_000
_RUN_LENGTHS = (1, 2, 4, 8)


def align(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Positions of the surviving lines, old to new, in order.

    A patience diff: lines that occur once on each side anchor the rest. `difflib` alone is quadratic on long files.
    """
    kept: dict[int, int] = {}
    regions = [(0, len(old), 0, len(new))]
    while regions:
        start, end, new_start, new_end = regions.pop()
        before, after = old[start:end], new[new_start:new_end]
        if before == after:
            kept.update(zip(range(start, end), range(new_start, new_end), strict=True))
        elif anchors := [(start + a, new_start + b) for a, b in _anchors(before, after)]:
            for at, new_at in [*anchors, (end, new_end)]:
                if start < at and new_start < new_at:
                    regions.append((start, at, new_start, new_at))
                start, new_start = at + 1, new_at + 1
            kept.update(anchors)
    return kept


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    if unique := _unique_pairs(old, new):
        return _longest_rising(unique)
    if ends := list(_common_ends(old, new)):
        return sorted(ends)
    if len(old) * len(new) <= _SMALL:
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    for length in _RUN_LENGTHS[1:]:
        if unique := _unique_pairs(_runs(old, length), _runs(new, length)):
            return _longest_rising(unique)
    return _longest_rising(_unique_pairs(_numbered(old), _numbered(new)))


def _common_ends(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    shorter, head = min(len(old), len(new)), 0
    while head < shorter and old[head] == new[head]:
        yield head, head
        head += 1
    for back in range(1, shorter - head + 1):
        if old[-back] != new[-back]:
            break
        yield len(old) - back, len(new) - back


def _runs(lines: Sequence[str], length: int) -> list[Hashable]:
    return [tuple(lines[at : at + length]) for at in range(len(lines) - length + 1)]


def _numbered(lines: Sequence[str]) -> list[Hashable]:
    """Each line with the count of its occurrences so far, which pairs repeated lines in order."""
    seen: Counter[str] = Counter()
    numbered: list[Hashable] = []
    for line in lines:
        seen[line] += 1
        numbered.append((line, seen[line]))
    return numbered


def _unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    old_counts, new_counts = Counter(old), Counter(new)
    where = {line: at for at, line in enumerate(new) if line and new_counts[line] == 1}
    return [(at, where[line]) for at, line in enumerate(old) if line in where and old_counts[line] == 1]


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    tails: list[int] = []
    piles = []
    for _, new_at in pairs:
        pile = bisect_left(tails, new_at)
        tails[pile : pile + 1] = [new_at]
        piles.append(pile)
    chain, wanted = [], len(tails) - 1
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == wanted:
            chain.append(pair)
            wanted -= 1
    return chain[::-1]
