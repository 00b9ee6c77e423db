"""Findings that a person merged stay one finding when a later round raises their parts again."""

from dataclasses import replace

from reviews.models import Round
from reviews.queries.rounds.checkouts import round_git
from reviews.queries.seats.history import Known
from reviews.queries.seats.places import as_earlier, present_places
from reviews.rules.deciding.batch import Draft, as_group
from reviews.rules.matching.tracking import match
from reviews.rules.record.record import Source
from reviews.rules.vocabulary import Status

MERGED_BY = "Merged by "  # how `why` begins for an observation that a person merged into a finding


def keep_merges(round: Round, drafts: list[Draft], known: list[Known]) -> list[Draft]:
    """The new groups, with those that raise parts of one merged finding put together, and naming that finding."""
    merged = [one for one in known if any(source.why.startswith(MERGED_BY) for source in one.last.sources)]
    if not merged:
        return drafts
    parts = {f"{one.last.id}/{at}": (one, source) for one in merged for at, source in enumerate(one.last.sources)}
    # The other findings take part, so that a merged one does not take a group that fits them better.
    earlier = [_alone(name, *part) for name, part in parts.items()] + [one for one in known if one not in merged]
    places = present_places(earlier, round.revision, round.opening.profile.files, round_git(round))
    ties = match([as_earlier(one) for one in earlier], places, [as_group(draft.sources) for draft in drafts])
    raised = {name: position for position, name in ties.items()}
    together: dict[str, Draft] = {}
    taken = set()
    for name, (one, old) in parts.items():
        # A person's dismissal does not cover a part whose lines have changed.
        if name in raised and not (one.standing.status is Status.SETTLED and places[name].changed):
            first, *rest = drafts[raised[name]].sources
            home = together.setdefault(one.last.id, Draft([]))
            home.sources += [first.model_copy(update={"why": old.why, "finding": one.last.id}), *rest]
            taken.add(raised[name])
    return [*together.values(), *(draft for position, draft in enumerate(drafts) if position not in taken)]


def _alone(name: str, whole: Known, source: Source) -> Known:
    place = {"path": source.path, "line": source.line, "end_line": source.end_line}
    return replace(whole, last=whole.last.model_copy(update={"id": name, "sources": [source], **place}))
