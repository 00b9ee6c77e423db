"""Which line of a file became which, judged by content alone."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

_MOST_LINES = 25_000  # In one table of common subsequences, which takes this number squared in bits.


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
    if max(len(old), len(new)) > _MOST_LINES:
        # The start of the table is sound, and what follows it becomes a region of its own.
        pairs = _common_subsequence(old[:_MOST_LINES], new[:_MOST_LINES])
        return pairs[: len(pairs) // 2 + 1]
    return _common_subsequence(old, new)


def _common_ends(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    shorter, head = min(len(old), len(new)), 0
    while head < shorter and old[head] == new[head]:
        yield head, head
        head += 1
    for back in range(1, shorter - head + 1):
        if old[-back] != new[-back]:
            break
        yield len(old) - back, len(new) - back


def _common_subsequence(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """A longest one. Each row of the usual table is an integer, with a 0 bit wherever the length grows."""
    wanted = set(old)
    masks: dict[str, int] = {}
    for at, line in enumerate(new):
        if line in wanted:
            masks[line] = masks.get(line, 0) | 1 << at
    every = (1 << len(new)) - 1
    rows = [every]
    for line in old:
        row = rows[-1]
        matches = row & masks.get(line, 0)
        rows.append(((row + matches) | (row - matches)) & every if matches else row)
    pairs = []
    at, new_at = len(old), len(new)
    while masks and at and new_at:
        if old[at - 1] == new[new_at - 1]:
            at, new_at = at - 1, new_at - 1
            pairs.append((at, new_at))
        elif rows[at] >> (new_at - 1) & 1:
            new_at -= 1
        else:
            at -= 1
    return pairs[::-1]


def _unique_pairs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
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
