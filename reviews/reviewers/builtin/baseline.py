"""Telling what the change brought from what was already there."""

import re
from collections import Counter

from reviews.reviewers.builtin.source import Source
from reviews.rules.report import Observation
from reviews.rules.vocabulary import Severity


def against_base(source: Source, now: list[Observation], before: list[Observation] | None) -> list[Observation]:
    """Mark what the base does not have, and lower what it has. `before` is None where the base was unreadable."""
    if before is None:
        return now
    left = Counter(map(_identity, before))
    compared = []
    # Of two alike, the one on an untouched line is the old one.
    for observation in sorted(now, key=lambda seen: source.is_added(seen.line or 0)):
        identity = _identity(observation)
        if left[identity]:
            left[identity] -= 1
            compared.append(_inherited(source, observation))
        else:
            compared.append(observation.model_copy(update={"absent_on_base": True}))
    return compared


def _identity(observation: Observation) -> tuple[str, str, str]:
    code = observation.evidence.partition("  #")[0]
    return observation.rule, re.sub(r"\d+", "", observation.title), "".join(code.split())


def _inherited(source: Source, observation: Observation) -> Observation:
    """Moving or indenting an old fault must not hold up a change, and an old fault is no emergency."""
    line = observation.line or 0
    ceiling = Severity.MINOR if source.file.touches(line, observation.end_line or line) else Severity.MAJOR
    severity = max(observation.severity, ceiling, key=lambda severity: severity.rank)
    detail = f"{observation.detail} This is on the base too.".strip()
    return observation.model_copy(update={"severity": severity, "detail": detail})
