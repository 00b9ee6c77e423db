"""Telling what the change brought from what was already there."""

import re
from collections import Counter
from collections.abc import Callable, Hashable

from reviews.reviewers.builtin.source import Source
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity


def quoted_code(observation: Observation) -> str:
    """Without its layout and its comment."""
    return "".join(observation.evidence.partition("  #")[0].split())


def _same_complaint(observation: Observation) -> Hashable:
    """An old call that the change feeds from a request has another severity, and so is a new fault."""
    return observation.rule, observation.severity, re.sub(r"\d+", "", observation.title), quoted_code(observation)


def against_base(
    source: Source,
    now: list[Observation],
    before: list[Observation] | None,
    identity: Callable[[Observation], Hashable] = _same_complaint,
) -> list[Observation]:
    """Mark what the base does not have, and lower what it has. `before` is None where the base was unreadable."""
    if before is None:
        return now
    left = Counter(map(identity, before))
    compared = []
    # Of two alike, the one on an untouched line is the old one.
    for observation in sorted(now, key=lambda seen: source.is_added(seen.line or 0)):
        if left[key := identity(observation)]:
            left[key] -= 1
            compared.append(_inherited(source, observation))
        else:
            compared.append(observation.model_copy(update={"absent_on_base": True}))
    return compared


def _inherited(source: Source, observation: Observation) -> Observation:
    """Moving or indenting an old fault must not hold up a change, and an old fault is no emergency."""
    line = observation.line or 0
    ceiling = Severity.MINOR if source.file.touches(line, observation.end_line or line) else Severity.MAJOR
    severity = max(observation.severity, ceiling, key=lambda severity: severity.rank)
    detail = f"{observation.detail} This is on the base too.".strip()
    return observation.model_copy(update={"severity": severity, "detail": detail})
