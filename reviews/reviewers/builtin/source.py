"""One version of one file."""

import zlib
from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any, TypeVar, cast

from tree_sitter import Node

from reviews.reviewers.builtin.syntax import parse
from reviews.rules.changes.files import ChangedFile, FileKind, is_test_data
from reviews.rules.changes.languages import PYTHON, Language, language_of
from reviews.rules.matching import defects
from reviews.rules.record.report import Observation
from reviews.rules.text import split_lines
from reviews.rules.vocabulary import Severity

LONGEST_QUOTE = 4_000  # cut to size only after masking, which has to see a secret whole
_OPEN_CHARACTERS, _FEWEST_OPEN = 300_000, 3

Result = TypeVar("Result")


def parsed_language(path: str, text: str = "") -> Language | None:
    language = language_of(path, text)
    return language if language and language.parser else None


def pack(text: str) -> bytes:
    return zlib.compress(text.encode(), 1)


class Shelf:
    """The few sources whose text, lines and tree are in memory. A tree is some thirty times the size of its text."""

    def __init__(self) -> None:
        self._open: deque[tuple[Source, int]] = deque()
        self._characters = 0

    def make_room_for(self, source: "Source", characters: int) -> None:
        self._open.append((source, characters))
        self._characters += characters
        while self._characters > _OPEN_CHARACTERS and len(self._open) > _FEWEST_OPEN:
            oldest, its_characters = self._open.popleft()
            self._characters -= its_characters
            oldest.put_away()


@dataclass(eq=False)
class Source:
    """The version on the base has the head's `file`, so that both sides of a rename go by one path.

    A node keeps its whole tree alive, so none should be kept once its file has been dealt with.
    """

    file: ChangedFile
    packed: bytes
    shelf: Shelf
    before: "Source | None" = None

    @cached_property
    def text(self) -> str:
        text = zlib.decompress(self.packed).decode()
        self.shelf.make_room_for(self, len(text))
        return text

    def put_away(self) -> None:
        """Forget all that can be had again from `packed`."""
        for name in ("text", "lines", "tree", "_results"):
            vars(self).pop(name, None)

    def once(self, work_out: Callable[["Source"], Result]) -> Result:
        """For a fact about the whole file that each of many faults asks for."""
        if work_out not in self._results:
            self._results[work_out] = work_out(self)
        return cast(Result, self._results[work_out])

    @cached_property
    def _results(self) -> dict[object, object]:
        return {}

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def is_test(self) -> bool:
        return self.file.kind is FileKind.TEST

    @property
    def is_notebook(self) -> bool:
        return self.path.lower().endswith(".ipynb")

    @property
    def is_test_data(self) -> bool:
        return self.is_test and is_test_data(self.path)

    @cached_property
    def language(self) -> Language | None:
        """None where there is no parser for it."""
        return parsed_language(self.path, self.text)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def tree(self) -> Node:
        return parse(self.text, self.language or PYTHON)

    def node_at(self, line: int, column: int) -> Node:
        """The smallest node at a place that is counted in characters, from 1."""
        point = (line - 1, len(self.line(line)[: column - 1].encode()))
        return self.tree.descendant_for_point_range(point, (point[0], point[1] + 1)) or self.tree

    def line(self, number: int | None) -> str:
        return self.lines[number - 1] if number and number <= len(self.lines) else ""

    def is_added(self, number: int) -> bool:
        run = bisect_left(self.file.ranges, number, key=itemgetter(1))
        return run < len(self.file.ranges) and self.file.ranges[run][0] <= number

    def observe(self, rule: str, line: int, severity: Severity, title: str, **fields: Any) -> Observation:
        evidence = self.line(line).strip()[:LONGEST_QUOTE]
        fields = {"defect": defects.of_analyser(rule), **fields}
        return Observation(
            rule=rule, path=self.path, line=line, severity=severity, title=title, evidence=evidence, **fields
        )
