"""What a roster is chosen by, read from the change."""

import re
from collections.abc import Iterable

from reviews.rules.policy.families import family_of
from reviews.rules.policy.policy import Tiers

_DOCUMENT_CLASS = re.compile(r"^\s*\\documentclass\s*(?:\[[^\]]*\])?\s*\{([\w-]+)\}", re.MULTILINE)
_CO_AUTHOR = re.compile(r"^co-authored-by:(.*)$", re.IGNORECASE | re.MULTILINE)


def labels_of(tiers: Tiers, labels: list[str], texts: Iterable[str]) -> list[str]:
    """The label that asks for more review may also stand in a description or ticket. The one for less may not."""
    named = any(tiers.full_label.lower() in text.lower() for text in texts)
    return list(dict.fromkeys([*(label.lower() for label in labels), *([tiers.full_label] if named else [])]))


def document_class(texts: Iterable[str]) -> str:
    return next((found[1] for text in texts if (found := _DOCUMENT_CLASS.search(text))), "")


def author_family(description: str) -> str:
    """The model family that a Co-authored-by trailer gives away."""
    return next(filter(None, map(family_of, _CO_AUTHOR.findall(description))), "")
