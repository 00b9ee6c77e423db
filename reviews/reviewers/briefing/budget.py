"""Fitting callers and definitions into a brief. A call that has no room for its code is still named by its place."""

from dataclasses import dataclass, field, replace
from itertools import accumulate

from reviews.reviewers.job import Job
from reviews.rules.record.packet import CallPlaces, Excerpt

FOR_CODE = 30_000  # characters, which is about 10,000 tokens
FOR_PLACES = 20_000  # characters, which is over 2,000 calls
_SHARE_FOR_DEFINITIONS = 0.3


@dataclass(frozen=True)
class Related:
    excerpts: list[Excerpt] = field(default_factory=list)
    left_out: int = 0
    places: CallPlaces = field(default_factory=dict)

    def given_to(self, job: Job) -> Job:
        parts = {"related": self.excerpts, "related_left_out": self.left_out, "related_places": self.places}
        return replace(job, packet=job.packet.model_copy(update=parts))


def within_budget(calls: list[Excerpt], definitions: list[Excerpt]) -> Related:
    """Both lists begin with what matters most."""
    defined = _within(int(FOR_CODE * _SHARE_FOR_DEFINITIONS), definitions)
    shown, rest = _joined_within(FOR_CODE - sum(map(_size, defined)), calls)
    excerpts = [*sorted(shown, key=lambda one: (one.name, one.path)), *defined]
    return Related(excerpts, len(rest), _places_within(FOR_PLACES, rest))


def _size(excerpt: Excerpt) -> int:
    return len(f"=== {excerpt.path} {excerpt.relation} {excerpt.name}\n{excerpt.text}\n")


def _within(budget: int, excerpts: list[Excerpt]) -> list[Excerpt]:
    return [one for one, used in zip(excerpts, accumulate(map(_size, excerpts)), strict=True) if used <= budget]


def _joined_within(budget: int, calls: list[Excerpt]) -> tuple[list[Excerpt], list[Excerpt]]:
    """A file's calls of one function share an excerpt, so that its heading and lines take room only once."""
    joined: dict[tuple[str, str], Excerpt] = {}
    for taken, call in enumerate(calls):
        earlier = joined.get((call.name, call.path))
        excerpt = _join(earlier, call) if earlier else call
        budget -= _size(excerpt) - (_size(earlier) if earlier else 0)
        if budget < 0:
            return list(joined.values()), calls[taken:]
        joined[call.name, call.path] = excerpt
    return list(joined.values()), []


def _join(one: Excerpt, other: Excerpt) -> Excerpt:
    # Each line begins with its number, padded to one width.
    lines = sorted({*one.text.split("\n"), *other.text.split("\n")})
    return one.model_copy(update={"line": min(one.line, other.line), "text": "\n".join(lines)})


def _places_within(budget: int, calls: list[Excerpt]) -> CallPlaces:
    places: CallPlaces = {}
    for call in calls:
        budget -= len(f" {call.line}")
        budget -= 0 if call.path in places else len(call.path)
        budget -= 0 if call.name in places.get(call.path, {}) else len(f"; {call.name}")
        if budget < 0:
            break
        places.setdefault(call.path, {}).setdefault(call.name, []).append(call.line)
    return places
