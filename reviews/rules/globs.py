"""Path patterns, written as in a .gitignore file and matched in any letter case."""

from collections.abc import Sequence
from functools import lru_cache

from pathspec import GitIgnoreSpec


def matches(path: str, globs: Sequence[str]) -> bool:
    return bool(globs) and _compile(tuple(globs)).match_file(path.lower())


@lru_cache(maxsize=256)
def _compile(globs: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([glob.lower() for glob in globs])
