"""Follows findings from round to round: where each is now, and which of the new groups raises it again."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reviews.rules.join import Claim, Group
from reviews.rules.neighbours import NEAR, Span, neighbours
from reviews.rules.places import Journey, Place, Revision, Sources
from reviews.rules.report import Observation
from reviews.rules.topics import family_of
from reviews.rules.vocabulary import highest
from reviews.rules.wording import Wording, cosine, wordings

__all__ = ["Earlier", "Place", "Sources", "follow", "match"]

_NEARBY = 0.3
_ANYWHERE = 0.5
_STRICT = 0.65
_MEMBERS = 8
_NUMBER = re.compile(r"\b\d+\b")
_QUOTED = re.compile(r"`[^`]+`|(?<!\w)'[^']+'|\"[^\"]+\"")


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


class _Said(NamedTuple):
    reviewer: str
    observation: Observation
    wording: Wording


class _Side(NamedTuple):
    """An earlier finding or a new group, as far as matching goes."""

    span: Span
    changed: bool
    rank: int
    said: list[_Said]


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
        _Side(
            Span.of(spot.path, spot.line, spot.end_line),
            spot.changed,
            highest(claim.observation.severity for claim in each).rank,
            [_Said(*claim, next(said)) for claim in each],
        )
        for spot, each in zip(spots, claims, strict=True)
    ]
    fits = []
    for old, new in set(_candidates(sides, [each.id for each in olds])):
        if fit := _fit(olds[old].id, sides[old], sides[new]):
            fits.append((-round(fit, 9), old, new))
    ties: dict[int, str] = {}
    used = set()
    for _, old, new in sorted(fits):
        if old not in used and (at := order[new - len(olds)]) not in ties:
            ties[at] = olds[old].id
            used.add(old)
    return dict(sorted(ties.items()))


def _candidates(sides: Sequence[_Side], ids: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of an earlier finding and a group. The earlier findings are the first `len(ids)` sides."""
    keys: dict[object, list[int]] = {name: [at] for at, name in enumerate(ids)}
    for at, side in enumerate(sides):
        lead = side.said[0].observation
        key = "criterion" if lead.criterion is not None else (side.span.path, side.span.first, lead.title)
        if at < len(ids):
            keys.setdefault(key, []).append(at)
        else:
            named = {each.observation.finding for each in side.said}
            yield from ((old, at) for name in (key, *named) for old in keys.get(name, ())[:200])
    order = sorted(range(len(sides)), key=lambda at: (sides[at].span.path or "", sides[at].span.first or 0))
    for one, other in neighbours([sides[at].span for at in order], [sides[at].said[0].wording.vector for at in order]):
        if (order[one] < len(ids)) != (order[other] < len(ids)):
            yield min(order[one], order[other]), max(order[one], order[other])


def _fit(name: str, old: _Side, new: _Side) -> float:
    """0 if the group is not this finding. Named beats exact beats reworded; within each, closer is better."""
    lead, new_lead = old.said[0], new.said[0]
    if lead.observation.criterion is not None or new_lead.observation.criterion is not None:
        if named := any(each.observation.finding == name for each in new.said):
            named = new_lead.observation.criterion is None
        return 10.0 if named and _likeness(old, new) >= _NEARBY else _criterion_fit(lead, new_lead)
    elsewhere = bool(old.span.path and new.span.path and old.span.path != new.span.path)
    if any(each.observation.finding == name for each in new.said):
        likeness = _likeness(old, new)
        if likeness >= (_NEARBY if elsewhere else 0.01) or (old.span.path == new.span.path and not _clash(old, new)):
            return 10 + likeness
    gap = old.span.gap(new.span)
    if elsewhere or (gap or 0) > NEAR:
        return 0.0
    distance = abs((old.span.first or 0) - (new.span.first or 0)) if gap is not None else NEAR
    closeness = 1 / (1 + distance) + (0 if old.changed else 0.5)
    if (verdict := _by_rule(old, new)) is not None:
        return verdict and 3 + verdict + closeness
    likeness = _likeness(old, new)
    needed = _NEARBY if gap is not None else _ANYWHERE
    if not _topics(old) & _topics(new):
        needed = max(needed, _ANYWHERE)
    if _clash(old, new) or (new.rank < old.rank and (new.rank == 0 or old.rank - new.rank > 1)):
        needed = _STRICT
    return likeness + closeness / 4 if likeness >= needed else 0.0


def _criterion_fit(old: _Said, new: _Said) -> float:
    if old.observation.criterion is None or new.observation.criterion is None:
        return 0.0
    titles = [each.observation.model_copy(update={"detail": ""}) for each in (old, new)]
    likeness = cosine(*(each.vector for each in wordings(titles)))
    if old.observation.criterion == new.observation.criterion:
        return 5 + likeness if likeness >= _ANYWHERE else 0.0
    return 0.0


def _by_rule(old: _Side, new: _Side) -> float | None:
    """An analyser does not reword or drift, so where one speaks on both sides it decides. None if none does."""
    verdict = None
    for before in old.said[:_MEMBERS]:
        for after in new.said[:_MEMBERS]:
            was, now = before.observation, after.observation
            if not (was.rule and now.rule and (was.rule == now.rule or before.reviewer == after.reviewer)):
                continue
            verdict = verdict or 0.0
            offset = (was.line or 0) - (old.said[0].observation.line or 0)
            drift = abs((old.span.first or 0) + offset - (now.line or 0))
            if was.rule != now.rule or (drift and not old.changed and len(old.said) == 1):
                continue
            if was.title == now.title:
                verdict = 1.0
            elif _NUMBER.sub("", was.title) == _NUMBER.sub("", now.title) or (
                not drift and not old.changed and _QUOTED.findall(was.title) == _QUOTED.findall(now.title)
            ):
                verdict = max(verdict, 0.5)
    return verdict


def _likeness(old: _Side, new: _Side) -> float:
    return max(
        1.0 if before.observation.title == after.observation.title else cosine(before.wording[0], after.wording[0])
        for before in old.said[:_MEMBERS]
        for after in new.said[:_MEMBERS]
    )


def _topics(side: _Side) -> set[str]:
    return {topic for each in side.said for topic in each.wording.topics}


def _clash(old: _Side, new: _Side) -> bool:
    families = [{family_of(each.observation.category) for each in side.said} - {""} for side in (old, new)]
    return any(one and other and one.isdisjoint(other) for one, other in (families, (_topics(old), _topics(new))))
