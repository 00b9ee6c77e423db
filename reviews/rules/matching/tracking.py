"""Follows findings from round to round: where each is now, and which of the new groups raises it again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from reviews.rules.matching.join import Claim, Group
from reviews.rules.matching.neighbours import Span, neighbours
from reviews.rules.matching.places import Journey, Place, Revision, Sources
from reviews.rules.matching.recurrence import Said, Sighting, fit
from reviews.rules.matching.similarity import wordings
from reviews.rules.vocabulary import highest

__all__ = ["Earlier", "Place", "Sources", "follow", "match"]

_SAME_SPOT = 200  # The most earlier findings with one place and title that a group is compared with.


@dataclass(frozen=True)
class Earlier:
    """A finding of an earlier round, at the place and revision where it was last seen."""

    id: str
    claims: tuple[Claim, ...]  # The lead first.
    path: str | None
    line: int | None
    end_line: int | None
    revision: str


def follow(
    earlier: Sequence[Earlier], then: Mapping[str, Sources], now: Sources, renames: Mapping[str, Mapping[str, str]]
) -> dict[str, Place]:
    """Each earlier finding's present place, by id. `then` and `renames` (old path to new) are keyed by revision."""
    present = Revision(now)
    journeys = {
        revision: Journey(then.get(revision, {}), present, renames.get(revision, {}))
        for revision in {finding.revision for finding in earlier}
    }
    ordered = sorted(earlier, key=lambda finding: (finding.line or 0, finding.id))
    return {each.id: journeys[each.revision].place(each.path, each.line, each.end_line) for each in ordered}


def match(earlier: Sequence[Earlier], places: Mapping[str, Place], groups: Sequence[Group]) -> dict[int, str]:
    """The earlier id that each group raises again, by position in `groups`. One to one, the best fits first.

    In doubt a group gets no id: a settled id would hide a new issue, while a new id only repeats an old one.
    """
    olds = sorted((each for each in earlier if each.claims), key=lambda each: (len(each.id), each.id))
    order = sorted(range(len(groups)), key=lambda at: (groups[at].lead.reviewer, groups[at].lead.observation.index))
    if not olds or not groups:
        return {}
    spots = [places.get(each.id) or Place(each.path, each.line, each.end_line, False) for each in olds]
    claims = [list(each.claims) for each in olds]
    for group in (groups[at] for at in order):
        claims.append([Claim(member.reviewer, member.observation) for member in group.members])
        lead = group.lead.observation
        spots.append(Place(lead.path, lead.line, lead.end_line, False))
    said = iter(wordings([claim.observation for each in claims for claim in each]))
    sides = [
        Sighting(
            Span.of(spot.path, spot.line, spot.end_line),
            spot.changed,
            highest(claim.observation.severity for claim in each).rank,
            [Said(*claim, next(said)) for claim in each],
        )
        for spot, each in zip(spots, claims, strict=True)
    ]
    fits = []
    for old, new in set(_candidates(sides, [each.id for each in olds])):
        if score := fit(olds[old].id, sides[old], sides[new]):
            fits.append((-round(score, 9), old, new))
    ties: dict[int, str] = {}
    used = set()
    for _, old, new in sorted(fits):
        if old not in used and (at := order[new - len(olds)]) not in ties:
            ties[at] = olds[old].id
            used.add(old)
    return dict(sorted(ties.items()))


def _candidates(sides: Sequence[Sighting], ids: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of an earlier finding and a group. The earlier findings are the first `len(ids)` sides."""
    keys: dict[object, list[int]] = {name: [at] for at, name in enumerate(ids)}
    for at, side in enumerate(sides):
        lead = side.said[0].observation
        key = "criterion" if lead.criterion is not None else (side.span.path, side.span.first, lead.title)
        if at < len(ids):
            for each in {key, (side.span.path, lead.line, lead.title)}:
                keys.setdefault(each, []).append(at)
        else:
            named = {each.observation.finding for each in side.said}
            yield from ((old, at) for name in (key, *named) for old in keys.get(name, ())[:_SAME_SPOT])
    order = sorted(range(len(sides)), key=lambda at: (sides[at].span.path or "", sides[at].span.first or 0))
    for one, other in neighbours([sides[at].span for at in order], [sides[at].said[0].wording.vector for at in order]):
        if (order[one] < len(ids)) != (order[other] < len(ids)):
            yield min(order[one], order[other]), max(order[one], order[other])
