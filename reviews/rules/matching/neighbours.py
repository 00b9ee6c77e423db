"""Which observations are worth comparing, so that the work grows with their number and not with its square."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviews.rules.matching.similarity import Vector

NEAR = 5
_STRETCH = 16
_LONG_RANGE = 200
_FEWEST_COMPARISONS = 24
_ALL_COMPARISONS = 100_000
_GLANCES = 6  # Counting a shared term is far cheaper than a comparison, so more of that is allowed.


class Span(NamedTuple):
    """A place. Without lines it is a whole file; without a path, the whole change."""

    path: str | None
    first: int | None
    last: int | None

    @classmethod
    def of(cls, path: str | None, line: int | None, end_line: int | None) -> "Span":
        if not path or line is None:
            return cls(path or None, None, None)
        return cls(path, line, max(line, end_line or line))

    def gap(self, other: "Span") -> int | None:
        """Lines from one to the other, 0 if they overlap, None unless both have lines."""
        if self.first is None or self.last is None or other.first is None or other.last is None:
            return None
        return max(0, self.first - other.last, other.first - self.last)


def neighbours(spans: Sequence[Span], vectors: Sequence[Vector]) -> Iterator[tuple[int, int]]:
    """Pairs of positions, the lower first, whose places may agree. A pair can come more than once."""
    budget = max(_FEWEST_COMPARISONS, _ALL_COMPARISONS // max(1, len(spans)))
    stretches, files, roaming = defaultdict(list), defaultdict(list), defaultdict(list)
    for at, (path, first, last) in enumerate(spans):
        files[path].append(at)
        if first is None or last is None or last - first > _LONG_RANGE:
            roaming[path].append(at)
        else:
            for stretch in range(first // _STRETCH, (last + NEAR) // _STRETCH + 1):
                stretches[path, stretch].append(at)
    for pool in stretches.values():
        yield from _pairs(pool, pool, vectors, budget)
    for path, seekers in roaming.items():
        yield from _pairs(seekers, files[path] if path else range(len(spans)), vectors, budget)


def _pairs(
    seekers: list[int], pool: Sequence[int], vectors: Sequence[Vector], budget: int
) -> Iterator[tuple[int, int]]:
    """Each seeker with the whole of a small pool, or with those in a large one that share most of its rarest terms."""
    if len(pool) <= budget:
        seeking = set(seekers)
        for one in seekers:
            yield from ((min(one, n), max(one, n)) for n in pool if n > one or n not in seeking)
        return
    holders = defaultdict(list)
    for at in pool:
        for term in vectors[at]:
            holders[term].append(at)
    for one in seekers:
        found: list[int] = []
        for sharing in sorted((holders[term] for term in vectors[one]), key=len):
            room = _GLANCES * budget - len(found)
            if room <= 0:
                break
            start = max(0, min(bisect_left(sharing, one) - room // 2, len(sharing) - room))
            found += sharing[start : start + room]
        likeliest = Counter(found).most_common()[: budget // 3 + 1]
        yield from ((one, n) if one < n else (n, one) for n, _ in likeliest if n != one)
