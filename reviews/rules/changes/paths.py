"""Paths as reviewers write them, mapped to the repository's own."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from urllib.parse import unquote

from reviews.rules.text import clean

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
# A dependency's file is not the repository's file of the same name.
_DEPENDENCY_FOLDERS = frozenset(("site-packages", "dist-packages", "node_modules"))


class PathMapper:
    """Works on names alone: no path is ever opened."""

    def __init__(self, changed: Collection[str], all_files: Callable[[], Collection[str]]) -> None:
        self._changed = frozenset(changed)
        self._all_files = all_files
        self._mapped: dict[str, str] = {}

    def normalise(self, path: str) -> str:
        """The repository's path where exactly one file fits, otherwise the path as given."""
        if path in self._changed:
            return path
        if path not in self._mapped:
            self._mapped[path] = self._find(path) or path
        return self._mapped[path]

    def exists(self, path: str) -> bool:
        return path in self._changed or path in self._files

    def ending_with(self, path: str) -> list[str]:
        """The files that a tool could mean by it, if it ran in a subfolder."""
        ending = "/" + _fold(plain_path(path))
        return [file for file in self._by_name.get(ending.rpartition("/")[2], []) if _fold(file).endswith(ending)]

    @cached_property
    def _files(self) -> frozenset[str]:
        # The changed files include deleted ones, which the head no longer has.
        return self._changed.union(self._all_files())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in self._files:
            files[_fold(file.rpartition("/")[2])].append(file)
        return files

    def _find(self, given: str) -> str | None:
        path = plain_path(given)
        if path in self._changed:
            return path
        if exact := next((name for name in (given, path) if name in self._files), None):
            return exact
        parts = path.split("/")
        if len(parts) > 200:
            return None
        namesakes = self._by_name.get(_fold(parts[-1]), [])
        is_rooted = bool(_ABSOLUTE.match(path)) or parts[0] == ".."
        # The longest tail wins: /build/src/a.py is src/a.py, even where there is also an a.py.
        for start in range(len(parts) if is_rooted else 1 + (parts[0] in ("a", "b"))):
            if start and parts[start - 1] in _DEPENDENCY_FOLDERS:
                return None
            tail = "/".join(parts[start:])
            if tail in self._files:
                return tail
            if fits := [file for file in namesakes if _fold(file) == _fold(tail)]:
                return _only(fits)
        # A tool that ran in a subfolder leaves the start of the path out.
        return None if is_rooted else _only(self.ending_with(path))


def is_in_dependency(path: str) -> bool:
    return not _DEPENDENCY_FOLDERS.isdisjoint(plain_path(path).split("/"))


def plain_path(path: str) -> str:
    path = path.strip().strip("`")
    if path.lower().startswith("file:"):
        path = clean(unquote(path[5:]))
    return posixpath.normpath(path.replace("\\", "/"))


def _fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _only(files: list[str]) -> str | None:
    return files[0] if len(files) == 1 else None
