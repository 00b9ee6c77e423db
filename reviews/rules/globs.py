"""Path patterns, written as in a .gitignore file and matched in any letter case."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator


def matches(path: str, globs: Sequence[str]) -> bool:
    return bool(globs) and _compile(tuple(globs)).match_file(path.lower())


@lru_cache(maxsize=256)
def _compile(globs: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([glob.lower() for glob in globs])


def _usable(glob: str) -> str:
    try:
        _compile((glob,))
    except (ValueError, re.error):
        raise ValueError(f"'{glob}' is not a pattern as in a .gitignore file") from None
    return glob


# Checked when a setting is read, and not first in the middle of a round.
Globs = list[Annotated[str, AfterValidator(_usable)]]
