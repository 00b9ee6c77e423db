"""Joins observations into findings: the same issue, worded differently, becomes one."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reviews.rules.matching.clusters import Cluster, merge_alike
from reviews.rules.matching.defects import kind_of
from reviews.rules.matching.neighbours import Span
from reviews.rules.matching.similarity import Vector, Wording, add, overlap, shared_words, wordings
from reviews.rules.record.report import Observation
from reviews.rules.text import counted
from reviews.rules.vocabulary import Severity, highest

LeadRule = Literal["representative", "confidence"]
_DISSENT_REACH = 2  # lines


class Claim(NamedTuple):
    reviewer: str
    observation: Observation


@dataclass(frozen=True)
class Member:
    reviewer: str
    observation: Observation
    reason: str  # Why it was joined, for people. Empty for the lead.


@dataclass(frozen=True)
class Group:
    members: tuple[Member, ...]  # The lead first.

    @property
    def lead(self) -> Member:
        return self.members[0]

    @property
    def severity(self) -> Severity:
        return highest(member.observation.severity for member in self.members)

    @property
    def agreement(self) -> int:
        return len({member.reviewer for member in self.members})


def join(claims: Iterable[Claim], *, exact_duplicates: bool = False, lead: LeadRule = "representative") -> list[Group]:
    """Every claim in exactly one group. Groups come by severity, agreement and place, whatever the claims' order.

    With `exact_duplicates`, claims with the same file, line and category are one group, unless their defects differ.
    """
    ordered = sorted(claims, key=lambda claim: (_place(claim.observation), claim.reviewer, claim.observation.index))
    said = wordings([claim.observation for claim in ordered])
    certain: dict[Hashable, Cluster] = {}
    for at, (reviewer, observation) in enumerate(ordered):
        cluster = Cluster(at, reviewer, observation, said[at])
        if (first := certain.setdefault(_identity(observation), cluster)) is not cluster:
            first.absorb(cluster)
    criteria = [each for each in certain.values() if each.first.criterion is not None]
    clusters = merge_alike([each for each in certain.values() if each.first.criterion is None])
    if exact_duplicates:
        clusters = list(_merge_exact_duplicates(clusters, ordered))
    groups = [_group(cluster, ordered, said, lead) for cluster in criteria + clusters]
    return sorted(groups, key=_rank)


def argues_against(dissent: Observation, concerns: Iterable[Observation]) -> bool:
    """Whether it speaks of the place of one of them."""
    own = Span.of(dissent.path, dissent.line, dissent.end_line)
    near = (seen for seen in concerns if seen.path and seen.path == dissent.path)
    return any((own.gap(Span.of(seen.path, seen.line, seen.end_line)) or 0) <= _DISSENT_REACH for seen in near)


def _place(observation: Observation) -> tuple[bool, str, int]:
    return not observation.path, observation.path or "", observation.line or 0


def _rank(group: Group) -> tuple[object, ...]:
    lead = group.lead
    return group.severity.rank, -group.agreement, _place(lead.observation), lead.reviewer, lead.observation.index


def _identity(seen: Observation) -> Hashable:
    """Observations that share this are one finding without being compared."""
    if seen.criterion is not None:
        return seen.criterion
    return seen.finding or (seen.path, seen.line, seen.category, seen.rule, seen.defect, seen.title, seen.detail)


def _merge_exact_duplicates(clusters: list[Cluster], claims: Sequence[Claim]) -> Iterator[Cluster]:
    spots: dict[Hashable, list[int]] = {}
    for number, cluster in enumerate(clusters):
        for seen in (claims[at].observation for at in cluster.members):
            if seen.path and seen.line:
                spots.setdefault((seen.path, seen.line, seen.category), []).append(number)
    parents = list(range(len(clusters)))
    for sharing in spots.values():
        roots = set()
        for number in sharing:
            while parents[number] != number:
                number = parents[number]
            roots.add(number)
        largest, *rest = sorted(roots, key=lambda number: (-len(clusters[number].members), number))
        for number in rest:
            two_ids = len({clusters[largest].finding, clusters[number].finding} - {""}) > 1
            if not (two_ids or clusters[largest].is_other_defect(clusters[number])):
                clusters[largest].absorb(clusters[number])
                parents[number] = largest
    return (cluster for number, cluster in enumerate(clusters) if parents[number] == number)


def _group(cluster: Cluster, claims: Sequence[Claim], said: Sequence[Wording], rule: LeadRule) -> Group:
    if len(cluster.members) == 1:
        return Group((Member(*claims[cluster.members[0]], ""),))
    own: dict[str, Vector] = {}
    for at in cluster.members:
        add(own.setdefault(claims[at].reviewer, {}), said[at].vector)

    def precedence(at: int) -> tuple[object, ...]:
        seen, vector = claims[at].observation, said[at].vector
        # A lead without the finding's place would lose it, and with it the finding's scope.
        vagueness = (not seen.path, not seen.line)
        # Likeness to the other reviewers only: repeating oneself does not make one representative.
        typicality = round(overlap(vector, cluster.vector) - overlap(vector, own[claims[at].reviewer]), 9)
        usual = (vagueness, -typicality, seen.severity.rank, -len(seen.detail), at)
        if rule == "confidence":
            return -(seen.confidence or 0), seen.severity.rank, -len(seen.evidence), usual
        return usual

    first, *rest = sorted(cluster.members, key=precedence)
    lead = claims[first].observation
    others = (Member(*claims[at], _reason(claims[at].observation, said[at], lead, said[first])) for at in rest)
    return Group((Member(*claims[first], ""), *others))


def _reason(seen: Observation, wording: Wording, lead: Observation, lead_wording: Wording) -> str:
    if seen.criterion is not None:
        return f"also about criterion {seen.criterion}"
    if seen.finding and seen.finding == lead.finding:
        return f"also raises {seen.finding} again"
    reasons = []
    if seen.path and seen.path == lead.path:
        gap = Span.of(seen.path, seen.line, seen.end_line).gap(Span.of(lead.path, lead.line, lead.end_line))
        reasons.append("same file" if gap is None else f"{counted(gap, 'line')} away" if gap else "same line")
    if (defect := kind_of(seen.defect)) and defect == kind_of(lead.defect):
        reasons.append(f"same defect, {defect}")
    elif seen.category and seen.category == lead.category:
        reasons.append("same category")
    if seen.title == lead.title:
        reasons.append("same title")
    elif words := shared_words(seen, lead_wording.vector):
        reasons.append("both mention " + ", ".join(words))
    elif topics := wording.topics & lead_wording.topics:
        reasons.append(f"both about {min(topics)}")
    return "; ".join(reasons) or "worded like the others"
