"""Average linkage: the two clusters that are most alike merge, until no two are alike enough."""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence

from reviews.rules.matching import defects
from reviews.rules.matching.neighbours import NEAR, Span, neighbours
from reviews.rules.matching.similarity import Wording, about_other_code, add, name_other_code, overlap, share_one_word
from reviews.rules.matching.topics import family_of
from reviews.rules.record.report import Observation

THRESHOLD = 0.17
NEARBY_BONUS = 0.04
SAME_TOPIC_BONUS = 0.06
OTHER_TOPIC_PENALTY = 0.15
REPEAT_PENALTY = 0.3
WORDY_PENALTY = 0.12
_FEW_TERMS, _MANY_TERMS = 6, 14
_SAME_PLACE = 2  # lines
_SAME_DEFECT = 10.0  # above any likeness of words, so these merge first
_DEFECTS_COMPARED = 25


class Cluster:
    """Observations so far taken for one issue, with the sums that let two clusters be compared in one step."""

    def __init__(self, position: int, reviewer: str, observation: Observation, wording: Wording) -> None:
        self.members = [position]
        self.first = observation
        self.vector, self.topics, self.names = wording
        self.reviewers = {reviewer: 1}
        self.span = Span.of(observation.path, observation.line, observation.end_line)
        self.spread = (self.span.first or 0, self.span.last or 0)  # The latest start and the earliest end.
        self.family = family_of(observation.category)
        self.finding = observation.finding
        self.defects = {defects.kind_of(observation.defect)} - {""}
        # What a reviewer or a rule may hold only one of: the same rule on two lines is two findings.
        self.anchors: dict[tuple[str, ...], object] = {}
        if self.span.first:
            self.anchors["line", reviewer] = self.span.first
        if observation.rule:
            self.anchors["claim", reviewer] = (observation.rule, observation.title)
            if self.span.first:
                self.anchors["rule", observation.rule] = self.span.first

    def absorb(self, other: "Cluster") -> None:
        if len(self.members) == 1:
            self.vector = dict(self.vector)
        self.members += other.members
        add(self.vector, other.vector)
        for reviewer, count in other.reviewers.items():
            self.reviewers[reviewer] = self.reviewers.get(reviewer, 0) + count
        if self.span.first and self.span.last and other.span.first and other.span.last:
            self.span = Span(
                self.span.path, min(self.span.first, other.span.first), max(self.span.last, other.span.last)
            )
            self.spread = (max(self.spread[0], other.spread[0]), min(self.spread[1], other.spread[1]))
        elif other.span.first or not self.span.path:
            self.span, self.spread = other.span, other.spread
        self.topics |= other.topics
        self.names = self.names or other.names
        self.family = self.family or other.family
        self.finding = self.finding or other.finding
        self.defects |= other.defects
        self.anchors.update(other.anchors)

    def likeness(self, other: "Cluster") -> float:
        """The mean overlap between their members, moved by what else is known. 0 if they cannot be one issue."""
        pairs = len(self.members) * len(other.members)
        score = overlap(self.vector, other.vector) / pairs
        if self._is_same_defect(other):
            return _SAME_DEFECT + score - (self.span.gap(other.span) or 0)
        if score + NEARBY_BONUS + SAME_TOPIC_BONUS < THRESHOLD:
            return 0.0
        repeats = sum([count * other.reviewers.get(reviewer, 0) for reviewer, count in self.reviewers.items()])
        score -= REPEAT_PENALTY * repeats / pairs
        same_topic = False
        if (gap := self.span.gap(other.span)) is not None:
            # Two issues on one line quote the same code, so the kind of defect has to tell them apart.
            same_topic = bool(self.topics & other.topics or self.defects & other.defects)
            score += (NEARBY_BONUS + SAME_TOPIC_BONUS * same_topic) * (1 - gap / (2 * NEAR))
            if self.topics and other.topics and not same_topic:
                score -= OTHER_TOPIC_PENALTY
            # Long comments on one place share the words of its code, whatever they say of it. That matters less
            # as more reviewers agree.
            terms = min(len(self.vector), len(other.vector), _MANY_TERMS)
            score -= WORDY_PENALTY * max(0, terms - _FEW_TERMS) / (_MANY_TERMS - _FEW_TERMS) / math.sqrt(pairs)
        other_family = self.family and other.family and self.family != other.family
        if score < THRESHOLD or other_family or self._excludes(other):
            return 0.0
        if about_other_code(self.first.title, self._wording(), other.first.title, other._wording()):
            return 0.0
        if not same_topic and share_one_word(self.first, self.vector, other.vector):
            return 0.0
        return score

    def _is_same_defect(self, other: "Cluster") -> bool:
        gap = self.span.gap(other.span)
        if gap is None or gap > _SAME_PLACE or not self.defects & other.defects or self._excludes(other):
            return False
        # "`os` is unused" and "`sys` is unused" are two, if they stand on two lines or one reviewer says both.
        may_be_two = gap or not self.reviewers.keys().isdisjoint(other.reviewers)
        return not (may_be_two and name_other_code(self._wording(), other._wording()))

    def is_other_defect(self, other: "Cluster") -> bool:
        return any(defects.differ(mine, theirs) for mine in self.defects for theirs in other.defects)

    def _wording(self) -> Wording:
        return Wording(self.vector, self.topics, self.names)

    def _excludes(self, other: "Cluster") -> bool:
        if self.is_other_defect(other):
            return True
        for mine, theirs in ((self.span.path, other.span.path), (self.finding, other.finding)):
            if mine and theirs and mine != theirs:
                return True
        if (gap := self.span.gap(other.span)) is not None:
            # The spread is bounded too, or a chain of near neighbours would creep down the file.
            spread = max(self.spread[0], other.spread[0]) - min(self.spread[1], other.spread[1])
            if gap > NEAR or spread > 2 * NEAR:
                return True
        fewer, more = sorted((self.anchors, other.anchors), key=len)
        return any(more.get(key, value) != value for key, value in fewer.items())


def merge_alike(clusters: Sequence[Cluster]) -> list[Cluster]:
    """Ties go to the lower position, so the same clusters in the same order always merge the same way."""
    queue = []
    alike = neighbours([each.span for each in clusters], [each.vector for each in clusters])
    for one, other in itertools.chain(alike, _of_one_defect(clusters)):
        if (score := clusters[one].likeness(clusters[other])) >= THRESHOLD:
            queue.append((-score, one, other, len(clusters[one].members) + len(clusters[other].members)))
    heapq.heapify(queue)
    parents = list(range(len(clusters)))
    scored: dict[tuple[int, int], int] = {}

    def root(at: int) -> int:
        while parents[at] != at:
            at = parents[at]
        return at

    # A score is brought up to date only when it reaches the front, so two clusters merge only if two of their members
    # were alike enough by themselves. The size that a score was taken at tells whether it is stale.
    while queue:
        _, first, second, scored_at = heapq.heappop(queue)
        one, other = sorted((root(first), root(second)))
        if one == other:
            continue
        size = len(clusters[one].members) + len(clusters[other].members)
        if size == scored_at:
            if len(clusters[one].members) < len(clusters[other].members):
                one, other = other, one
            clusters[one].absorb(clusters[other])
            parents[other] = one
        elif scored.get((one, other)) != size:
            scored[one, other] = size
            if (score := clusters[one].likeness(clusters[other])) >= THRESHOLD:
                heapq.heappush(queue, (-score, one, other, size))
    return [cluster for at, cluster in enumerate(clusters) if parents[at] == at]


def _of_one_defect(clusters: Sequence[Cluster]) -> Iterator[tuple[int, int]]:
    """In a crowded place, neighbours are chosen by their words, and these need share none."""
    earlier: dict[tuple[str | None, str], list[int]] = {}
    for at, cluster in enumerate(clusters):
        for defect in cluster.defects:
            others = earlier.setdefault((cluster.span.path, defect), [])
            near = (n for n in others[-_DEFECTS_COMPARED:] if (cluster.span.gap(clusters[n].span) or 0) <= _SAME_PLACE)
            yield from ((n, at) for n in near)
            others.append(at)
