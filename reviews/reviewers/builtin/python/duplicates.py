"""Python code that the change adds although the repository already has it."""

import heapq
import re
from array import array
from collections.abc import Iterator
from itertools import compress, product
from pathlib import PurePosixPath
from typing import NamedTuple

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import field, find, first_line, last_line, parameters, parts, text, walk
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

_LEAST_LINES = 6
_LEAST_STATEMENTS = 4
_LEAST_CHARACTERS = 120
# Only the nearest files are searched, so that the cost does not grow with the repository.
_MOST_NEIGHBOURS = 200
_REPETITIVE = ["migrations/", "examples/", "docs/", "docs_src/", "*.pyi"]
_LOCAL_TARGETS = {"assignment": "left", "for_statement": "left", "for_in_clause": "left", "as_pattern": "alias"}


class _Line(NamedTuple):
    number: int
    code: str
    shape: str  # with its local variables blanked
    starts_statement: bool


class _Windows(NamedTuple):
    """Every run of `_LEAST_LINES` body lines in a file, in a few bytes each."""

    shapes: "array[int]"  # a hash, or 0 where the run is too slight to count
    numbers: "array[int]"  # of its first line
    is_new: bytes


_Place = tuple[str, int]  # a path, and a window's position


def find_copies(change: Change, sources: list[Source]) -> Iterator[Observation]:
    comparable = [source for source in sources if not source.is_test and not matches(source.path, _REPETITIVE)]
    growing = [source for source in comparable if source.file.added >= _LEAST_LINES]
    if not growing:
        return
    files = {}
    for source in [*comparable, *_neighbours(change, growing)]:
        change.keep_going()
        files[source.path] = _windows(source)
    wanted = {shape for file in files.values() for shape in compress(file.shapes, file.is_new)} - {0}
    first_seen: dict[int, _Place] = {}
    copies: dict[str, dict[int, _Place]] = {}
    # Old code is indexed first, so that the copy is what gets reported.
    for is_new, (path, file) in product((False, True), files.items()):
        for start, shape in enumerate(file.shapes):
            if shape in wanted and file.is_new[start] == is_new:
                original = first_seen.setdefault(shape, (path, start))
                if is_new and (original[0] != path or abs(original[1] - start) >= _LEAST_LINES):
                    copies.setdefault(path, {})[start] = original
    for source in (source for source in growing if source.path in copies):
        change.keep_going()
        yield from _observations(source, files, copies[source.path])


def _windows(source: Source) -> _Windows:
    lines = _body_lines(source)
    added = [source.is_added(line.number) for line in lines]
    starts = range(len(lines) - _LEAST_LINES + 1)
    runs = (lines[start : start + _LEAST_LINES] for start in starts)
    return _Windows(
        array("q", (hash(tuple(line.shape for line in run)) if _is_substantial(run) else 0 for run in runs)),
        array("I", (line.number for line in lines)),
        bytes(all(added[start : start + _LEAST_LINES]) for start in starts),
    )


def _observations(source: Source, files: dict[str, _Windows], copies: dict[int, _Place]) -> Iterator[Observation]:
    own = _body_lines(source)
    runs: list[list[int]] = []
    for start in sorted(copies):
        if runs and start <= runs[-1][1]:
            runs[-1][1] = start + _LEAST_LINES
        else:
            runs.append([start, start + _LEAST_LINES])
    old = "".join(source.before.text.split()) if source.before else ""
    for start, end in runs:
        if all("".join(line.code.split()) in old for line in own[start:end]) and not _grew(source, own[start:end]):
            continue
        path, original = copies[start]
        yield source.observe(
            "duplicated-code",
            own[start].number,
            Severity.MINOR,
            f"Duplicated code: these lines repeat {'others in this file' if path == source.path else path}",
            end_line=own[end - 1].number,
            detail=f"The same steps are at {path}:{files[path].numbers[original]}. A fix to one will miss the other.",
            fix="Move them into one function, and call it from both places.",
            category="duplication",
            absent_on_base=True,
        )


def _grew(source: Source, run: list[_Line]) -> bool:
    """False where lines that were already repeated have only moved."""
    longest = max((line.code for line in run), key=len)
    return not source.before or source.text.count(longest) > source.before.text.count(longest)


def _is_substantial(window: list[_Line]) -> bool:
    """Runs of arguments, table rows and plain assignments repeat for good reasons."""
    return (
        sum(line.starts_statement for line in window) >= _LEAST_STATEMENTS
        and sum(len(line.code) for line in window) >= _LEAST_CHARACTERS
        and sum("(" in line.code for line in window) >= 2
        and len({line.shape for line in window}) > _LEAST_LINES // 2
    )


def _neighbours(change: Change, growing: list[Source]) -> list[Source]:
    """Nearby unchanged files that share several whole lines with what was added."""
    folders = {f"{folder}/" for source in growing for folder in PurePosixPath(source.path).parents}
    others = {path for path in change.paths if path.endswith(".py")} - {file.path for file in change.files}

    def distance(path: str) -> tuple[int, bool, str]:
        shared = sum(path[: slash.end()] in folders for slash in re.finditer("/", path))
        return -shared, "test" in path, path

    nearest = heapq.nsmallest(_MOST_NEIGHBOURS, others, key=distance)
    new = (source.lines[first - 1 : last] for source in growing for first, last in source.file.ranges)
    telling = {line.strip() for run in new for line in run if len(line.strip()) > 20 and "import " not in line}
    return [
        source
        for source in change.read(change.head, nearest).values()
        if len(telling.intersection(map(str.strip, source.text.split("\n")))) >= 2
        and not source.is_test
        and not matches(source.path, _REPETITIVE)
    ]


def _body_lines(source: Source) -> list[_Line]:
    """The lines inside functions, without docstrings, comments and lone brackets."""
    lines = []
    for function in walk(source.tree, skip={"function_definition", "expression_statement"}):
        statements = parts(field(function, "body")) if function.type == "function_definition" else []
        if statements and text(statements[0]).lstrip("r").startswith(('"', "'")):
            statements = statements[1:]
        if not statements:
            continue
        nodes = list(walk(function))
        starts = {first_line(node) for node in nodes if node.type.endswith(("_statement", "_clause"))}
        targets = [field(node, _LOCAL_TARGETS[node.type]) for node in nodes if node.type in _LOCAL_TARGETS]
        local = parameters(function)
        for target in targets:
            if target and target.type not in ("attribute", "subscript"):
                local |= {text(name) for name in find(target, "identifier")}
        for number in range(first_line(statements[0]), last_line(function) + 1):
            code = source.line(number).strip()
            if code.strip("()[]{},:") and not code.startswith("#"):
                lines.append(_Line(number, code, _shape(code, local), number in starts))
    return lines


def _shape(code: str, local: set[str]) -> str:
    return re.sub(r"(?<![\w.])\w+", lambda word: "_" if word[0] in local else word[0], code)
