"""The callers of what a change edits, and the definitions of what it calls."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from reviews.reviewers.briefing.budget import Related, within_budget
from reviews.reviewers.briefing.symbols import Use, changed_functions, function_around, uses
from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.source import Source, parsed_language
from reviews.reviewers.builtin.syntax import first_line, last_line
from reviews.reviewers.job import Job
from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import FileKind
from reviews.rules.changes.languages import JAVA, SCRIPTS, Language
from reviews.rules.record.packet import Excerpt
from reviews.rules.text import clean, shorten
from reviews.rules.vocabulary import Role
from reviews.secrets.masking import mask

_MOST_CHANGED_FILES = 100
_MOST_FILES_PARSED = 300
_CALLS_WITH_CONTEXT = 3  # of each function; further calls take a line
_MOST_NAMESAKES = 2
_DEFINITION_LINES = 20
_CALL_LINES = 6
_LONGEST_LINE = 160
_NAMES_IT = 1  # the distance of a file that names another's module, or lies beside it


def with_related(job: Job) -> Job:
    if not (job.git and job.packet.base) or job.reviewer.role is Role.SCORER:
        return job
    return job.once(find_related, _SameChange(job, job.packet.head)).given_to(job)


@dataclass(frozen=True)
class _SameChange:
    """The jobs of a stage differ, and find the same."""

    job: Job = field(compare=False)
    head: str


class _Place(NamedTuple):
    source: Source
    use: Use


def find_related(asked: _SameChange) -> Related:
    search = _Search(asked.job)
    return within_budget(list(search.callers()), list(search.definitions()))


class _Search:
    def __init__(self, job: Job) -> None:
        self.change = Change(job)
        self.diffs = {file.path: file for file in parse_diff(job.packet.diff)}
        parsed = [file for file in job.packet.files if file.is_code and parsed_language(file.path)]
        self.files = sorted(parsed, key=lambda file: file.kind is FileKind.TEST)[:_MOST_CHANGED_FILES]
        self.sources = self._read(self.change.head, [file.path for file in self.files])

    def callers(self) -> Iterator[Excerpt]:
        """Each function's likeliest caller first, then each one's second, and so on."""
        changed = list(self._changed())
        calls: dict[str, list[tuple[tuple[int, ...], _Place]]] = {}
        for place in self._places({one.use.name for one in changed}):
            meant = [one for one in changed if one.use.name == place.use.name and _could_mean(place, one)]
            if place.use.is_call and meant and not self._is_added(place):
                rank = (min(_distance(place.source, one.source) for one in meant), place.source.is_test)
                calls.setdefault(place.use.name, []).append((rank, place))
        ranked = [
            (rank[0] > _NAMES_IT, turn, place)
            for found in calls.values()
            for turn, (rank, place) in enumerate(sorted(found, key=lambda one: one[0]))
        ]
        for _, turn, (source, use) in sorted(ranked, key=lambda one: one[:2]):
            lines = [use.line]
            if turn < _CALLS_WITH_CONTEXT:
                last = min(last_line(use.node), use.line + _CALL_LINES)
                around = function_around(use.node)
                lines = [*([first_line(around)] if around else []), *range(use.line - 2, last + 3)]
            yield _excerpt("calls", source, use, lines)

    def definitions(self) -> Iterator[Excerpt]:
        calls = [
            _Place(source, use)
            for source in self.sources.values()
            for use in uses(source.tree, lines=set(self.diffs[source.path].added_lines()))
            if use.is_call
        ]
        callers: dict[str, dict[str, _Place]] = {}
        for call in calls:
            callers.setdefault(call.use.name, {})[call.source.path] = call
        defined: dict[str, list[_Place]] = {}
        for place in self._places(callers.keys(), near=True):
            meant = (call for call in callers[place.use.name].values() if _could_mean(call, place))
            if not place.use.is_call and any(_distance(call.source, place.source) <= _NAMES_IT for call in meant):
                defined.setdefault(place.use.name, []).append(place)
        for name in callers:
            found = defined.get(name, [])
            for place in found if len(found) <= _MOST_NAMESAKES else []:
                last = min(last_line(place.use.node), place.use.line + _DEFINITION_LINES)
                if not self._is_added(place):
                    yield _excerpt("defines", *place, range(place.use.line, last + 1))

    def _changed(self) -> Iterator[_Place]:
        """Also as the base has them, since the callers of a function that is gone matter most."""
        edited = [file for file in self.files if file.status != "added"]
        before = self._read(self.change.base, [file.old_path for file in edited])
        for file in self.files:
            hunks = self.diffs[file.path].hunks
            added = {line.new or 0 for hunk in hunks for line in hunk.lines if line.sign == "+"}
            deleted = {line.old or 0 for hunk in hunks for line in hunk.lines if line.sign == "-"}
            for source, lines in ((self.sources.get(file.path), added), (before.get(file.old_path), deleted)):
                if source and lines:
                    yield from (_Place(source, use) for use in changed_functions(source.tree, lines))

    def _places(self, names: Collection[str], *, near: bool = False) -> Iterator[_Place]:
        """With `near`, only in the files that a changed one could take them from."""
        globs = {glob for one in self.sources.values() for language in _kin(one) for glob in language.globs}
        globs |= {f"*{posixpath.splitext(file.path)[1]}" for file in self.files}
        paths = self.change.files_naming(names, *sorted(globs)) if names else set()
        if near:
            paths = {path for path in paths if _module(path) in self._words or self._depth_apart(path) == 0}
        nearest = sorted(paths, key=lambda path: (self._depth_apart(path), path))[:_MOST_FILES_PARSED]
        others = self._read(self.change.head, [path for path in nearest if path not in self.sources])
        for source in filter(None, (self.sources.get(path) or others.get(path) for path in nearest)):
            yield from (_Place(source, use) for use in uses(source.tree, names))

    def _depth_apart(self, path: str) -> int:
        folders = set(PurePosixPath(path).parents)
        return min(len(folders ^ own) for own in self._folders)

    @cached_property
    def _folders(self) -> set[frozenset[PurePosixPath]]:
        return {frozenset(PurePosixPath(file.path).parents) for file in self.files}

    @cached_property
    def _words(self) -> set[str]:
        return {word for source in self.sources.values() for word in re.findall(r"[\w-]+", source.text)}

    def _is_added(self, place: _Place) -> bool:
        """The diff shows it already."""
        file = next((file for file in self.files if file.path == place.source.path), None)
        return file is not None and any(first <= place.use.line <= last for first, last in file.ranges)

    def _read(self, revision: str, paths: list[str]) -> dict[str, Source]:
        found = self.change.read(revision, paths)
        return {path: source for path, source in found.items() if source.language and not source.is_notebook}


def _kin(source: Source) -> list[Language]:
    return list(SCRIPTS if source.language in SCRIPTS else filter(None, [source.language]))


def _could_mean(call: _Place, definition: _Place) -> bool:
    """Outside Java, only a call on something reaches a method."""
    needs_receiver = definition.use.is_method and definition.source.language != JAVA
    return call.source.language in _kin(definition.source) and (call.use.is_method or not needs_receiver)


def _module(path: str) -> str:
    """The word that other files import it by."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if name in ("__init__", "index") or path.endswith(".go") else name


def _distance(user: Source, home: Source) -> int:
    if user.path == home.path:
        return 0
    is_beside = posixpath.dirname(user.path) == posixpath.dirname(home.path)
    return _NAMES_IT if is_beside or _module(home.path) in user.text else _NAMES_IT + 1


def _excerpt(relation: Literal["calls", "defines"], source: Source, use: Use, lines: Iterable[int]) -> Excerpt:
    shown = [number for number in sorted(set(lines)) if number > 0 and source.line(number).strip()]
    # A secret that is cut in two would no longer be recognised.
    text = "\n".join(f"{number:>5}  {shorten(mask(source.line(number)[:5_000]), _LONGEST_LINE)}" for number in shown)
    return Excerpt(relation=relation, name=use.name, path=source.path, line=use.line, text=clean(text))
