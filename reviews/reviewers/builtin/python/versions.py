"""The oldest Python that the base says it supports."""

import posixpath
import re

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.source import Source

OLDEST, NEWEST = 7, 15  # the minor versions of Python 3 that ruff knows
# In the order in which they are trusted. Each pattern finds a range of versions, such as `>=3.9,<4`.
_DECLARATIONS = [
    (name, re.compile(pattern, re.MULTILINE))
    for name, pattern in (
        ("pyproject.toml", r"""^\s*(?:project\.)?["']?requires-python["']?\s*=\s*["'](.*?)["']"""),
        ("pyproject.toml", r"""^\[tool\.poetry\.dependencies\]\s*\n(?:(?!\[).*\n)*?python\s*=\s*["'](.*?)["']"""),
        ("setup.cfg", r"^python_requires\s*=(.*)"),
        ("setup.py", r"""\bpython_requires\s*=\s*["'](.*?)["']"""),
        *((name, r"""^target-version\s*=(.*)""") for name in (".ruff.toml", "ruff.toml", "pyproject.toml")),
        (".python-version", r"\A(\s*3\.\d+[\d.\s]*)"),
    )
]
_OWN_DECLARATION = re.compile(r"^# /// script\s*\n(?:#.*\n)*?# requires-python\s*=(.*)", re.MULTILINE)


def oldest_pythons(change: Change, sources: list[Source]) -> dict[str, int | None]:
    """For each file, from the nearest declaration above it. A script that names its own Python is run by that."""
    if not sources:
        return {}
    names = {posixpath.join(folder, name) for one in sources for folder in _folders(one) for name, _ in _DECLARATIONS}
    texts = {path: source.text for path, source in change.read(change.base, sorted(names)).items()}
    return {source.path: _oldest(source, texts) for source in sources}


def _folders(source: Source) -> list[str]:
    parts = source.path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def _oldest(source: Source, texts: dict[str, str]) -> int | None:
    places = [(source.text, _OWN_DECLARATION)] + [
        (texts.get(posixpath.join(folder, name), ""), pattern)
        for folder in _folders(source)
        for name, pattern in _DECLARATIONS
    ]
    for text, pattern in places:
        if found := pattern.search(text):
            lower_bounds = re.sub(r"(<=?|!=)\s*[\d.*]+|#.*", "", found[1])
            if minors := re.findall(r"(?<![\d.])(?:3\.|py3)(\d{1,2})", lower_bounds):
                return min(max(min(map(int, minors)), OLDEST), NEWEST)
            if re.search(r"[23]", lower_bounds):
                return OLDEST
    return None
