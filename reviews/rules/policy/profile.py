"""What a roster is chosen by, read from the change."""

import re
from collections.abc import Iterable

from reviews.rules.policy.families import family_of
from reviews.rules.policy.policy import Tiers

_DOCUMENT_CLASS = re.compile(r"^\s*\\documentclass\s*(?:\[[^\]]*\])?\s*\{([\w-]+)\}", re.MULTILINE)
_CO_AUTHOR = re.compile(r"^co-authored-by:(.*)$", re.IGNORECASE | re.MULTILINE)
MACHINE_TEXT_SIGNS = [
    'Leftovers of a chat: "Certainly", "Here is the revised", "As an AI", "I hope this helps"',
    'Unfilled placeholders and stray markup: "[citation needed]", "**bold**" in LaTeX',
    'Announced importance: "It is important to note", "plays a crucial role", "a testament to"',
    'Inflated words in place of a fact: "delve", "tapestry", "landscape", "pivotal", "seamless"',
    'The same turn again and again: "not only X but also Y", lists of three, a summary that ends each paragraph',
    'Authorities without a name: "studies show", "experts agree"',
]


def labels_of(tiers: Tiers, labels: list[str], texts: Iterable[str]) -> list[str]:
    """The label that asks for more review may also stand in a description or ticket. The one for less may not."""
    named = any(tiers.full_label.lower() in text.lower() for text in texts)
    return list(dict.fromkeys([*(label.lower() for label in labels), *([tiers.full_label] if named else [])]))


def document_class(texts: Iterable[str]) -> str:
    return next((found[1] for text in texts if (found := _DOCUMENT_CLASS.search(text))), "")


def author_family(description: str) -> str:
    """The model family that a Co-authored-by trailer gives away."""
    return next(filter(None, map(family_of, _CO_AUTHOR.findall(description))), "")
