"""Finding the file and line that an observation means. Where that fails, the observation says so."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

from reviews.rules.changes.files import ChangedFile, FileKind
from reviews.rules.changes.paths import PathMapper, is_in_dependency, plain_path
from reviews.rules.record.report import Observation, Spot

_LINES_OF_A_PACKAGE = 3  # a lock file gives the version a line or two under the name
_PATHS_COMPARED = 200
_NAMES_COMPARED = 1_000_000
_WORD = re.compile(r"[^\W_]+")


class Files(NamedTuple):
    """What can be looked up in the revision."""

    names: Callable[[], Collection[str]]
    lines: Callable[[str], list[str] | None]  # of a file, or None where it cannot be had
    complete: bool = True  # False where only the changed files are known, so that another name may well be a file


class Locator:
    """For one report. `named` holds all its paths, since together they show which folder its tool ran in."""

    def __init__(self, files: list[ChangedFile], paths: PathMapper, head: Files, named: Collection[str]) -> None:
        self._files = {file.path: file for file in files}
        self._renamed = {file.old_path: file for file in files if file.status == "renamed"}
        self._paths, self._lines, self._sees_all = paths, cache(head.lines), head.complete
        self._relative = [path for path in map(plain_path, sorted(named)) if path[0] != "/"][:_PATHS_COMPARED]
        self._could_run_in = cache(self._holds_all_named)
        self._places_of_words, self._likely = cache(self._index_words), cache(self._nearest_name)
        self._by_name = {known.rpartition("/")[2].casefold(): known for known in self._files}

    def locate(self, seen: Observation) -> Observation:
        # Only what could block is looked into, so a doubted minor stays quiet.
        steps = [
            self._located(
                seen.model_copy(update=dict(spot) | {"package": "", "rule": "", "misquoted": False}), must_exist=False
            )
            for spot in seen.flow[:_PATHS_COMPARED]
        ]
        seen = self._located(seen, must_exist=self._sees_all)
        doubt = next((one.unlocated_because for one in (seen, *steps) if one.unlocated_because), "")
        flow = [Spot(path=one.path or "", line=one.line, end_line=one.end_line) for one in steps]
        return seen.model_copy(update={"flow": flow, "located": not doubt, "unlocated_because": doubt})

    def _located(self, seen: Observation, *, must_exist: bool) -> Observation:
        """A flow may run through libraries, so its steps need not be in the revision."""
        if seen.path is None:
            return seen
        seen = seen.model_copy(update={"path": self._paths.normalise(seen.path)})
        twins = [] if seen.path in self._files else self._twins(seen)
        if twins and not self._paths.exists(seen.path or ""):
            seen = seen.model_copy(update={"path": twins[0]})
        if file := self._files.get(seen.path or ""):
            seen = self._of_dependency(seen, file)
        doubt = self._doubt(seen, twins, must_exist) if seen.could_block else ""
        moved = None if file else self._renamed.get(seen.path or "")
        return seen.model_copy(update={"path": moved.path if moved else seen.path, "unlocated_because": doubt})

    def _twins(self, seen: Observation) -> list[str]:
        """The files that end in its path, those that changed on its line first."""
        path = seen.path or ""
        twins = self._paths.ending_with(path)
        fitting = [twin for twin in twins if self._could_run_in(twin[: -len(plain_path(path))])]
        twins = fitting if fitting or self._paths.exists(path) else twins
        return sorted(twins, key=lambda twin: (not self._touched(twin, seen), twin not in self._files, twin))

    def _holds_all_named(self, folder: str) -> bool:
        return all(self._paths.exists(folder + path) for path in self._relative)

    def _touched(self, path: str, seen: Observation) -> bool:
        file = self._files.get(path)
        return bool(file and (seen.line is None or file.touches(seen.line, max(seen.line, seen.end_line or 0))))

    def _of_dependency(self, seen: Observation, file: ChangedFile) -> Observation:
        """Scanners put what they say of a package on the first line of its manifest, or on any line."""
        if not (seen.package and seen.could_block) or self._touched(file.path, seen):
            is_about_whole = seen.line == 1 and seen.rule and file.kind in (FileKind.CONFIGURATION, FileKind.LOCK)
            whole = is_about_whole and seen.could_block and not self._touched(file.path, seen)
            return seen.model_copy(update={"line": None, "end_line": None}) if whole else seen
        name = "[-_.]".join(map(re.escape, re.split(r"[-_.]", seen.package)))
        mention = re.compile(rf"(?<![\w.-]){name}(?![\w-])", re.IGNORECASE)
        lines, places = self._lines(file.path) or [], self._places_of_words(file.path)
        holding = (places.get(word, []) for word in _WORD.findall(seen.package.casefold()))
        named = [at for at in min(holding, key=len, default=[]) if mention.search(lines[at - 1])]
        below = _LINES_OF_A_PACKAGE if file.kind is FileKind.LOCK or file.path.endswith(".xml") else 0
        changed = [line for at in named for line in range(at, at + below + 1) if file.touches(line, line)]
        # One that the file does not name comes in through another, which may be any that changed.
        return seen.model_copy(update={"line": next(iter(changed or named), None), "end_line": None})

    def _index_words(self, path: str) -> dict[str, list[int]]:
        """A scanner can name thousands of packages in one lock file."""
        places = defaultdict(list)
        for at, text in enumerate(self._lines(path) or [], 1):
            for word in set(_WORD.findall(text.casefold())):
                places[word].append(at)
        return places

    def _doubt(self, seen: Observation, twins: list[str], must_exist: bool) -> str:
        path = seen.path or ""
        if file := self._files.get(path):
            if file.status == "deleted" or self._touched(path, seen):
                return ""
            misquote = f"The code that it quotes is not in {path}, so its line may be wrong too." * seen.misquoted
            return self._past_end(path, seen.line) or misquote
        if moved := self._renamed.get(path):
            unsure = moved.content_changed and not self._touched(moved.path, seen)
            return f"It names {path}, which is now {moved.path}, where its line may have moved." if unsure else ""
        if twins and self._touched(twins[0], seen):
            return f"It names {path}, but if its tool ran in a subfolder it means {twins[0]}, which changed there."
        if twins and twins[0] in self._files and (past_end := self._past_end(path, seen.line)):
            return f"{past_end} It may mean {twins[0]}."
        if self._paths.exists(path) or is_in_dependency(path):
            return ""
        if self._likely.cache_info().currsize * len(self._by_name) > _NAMES_COMPARED:
            return f"It names {path}, which is one of too many unknown files to look for."
        likely = self._likely(path)
        if not (likely or must_exist):
            return ""
        return f"It names {path}, which is not in the revision." + (f" It may mean {likely}." if likely else "")

    def _past_end(self, path: str, line: int | None) -> str:
        lines = self._lines(path)
        is_past = lines is not None and line and line > len(lines) + 1
        return f"It names line {line} of {path}, which has {len(lines or [])} lines." if is_past else ""

    def _nearest_name(self, path: str) -> str:
        near = difflib.get_close_matches(plain_path(path).rpartition("/")[2].casefold(), self._by_name, n=1, cutoff=0.8)
        return self._by_name[near[0]] if near else ""
