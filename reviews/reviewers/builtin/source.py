"""One version of one file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tree_sitter import Node

from reviews.reviewers.builtin.syntax import parse
from reviews.rules.changes.files import ChangedFile, FileKind, is_test_data
from reviews.rules.changes.languages import PYTHON, Language, language_of
from reviews.rules.matching import defects
from reviews.rules.record.report import Observation
from reviews.rules.text import split_lines
from reviews.rules.vocabulary import Severity

LONGEST_QUOTE = 4_000  # cut to size only after masking, which has to see a secret whole


def parsed_language(path: str, text: str = "") -> Language | None:
    language = language_of(path, text)
    return language if language and language.parser else None


@dataclass(eq=False)
class Source:
    """The version on the base has the head's `file`, so that both sides of a rename go by one path."""

    file: ChangedFile
    text: str
    before: "Source | None" = None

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
        return any(first <= number <= last for first, last in self.file.ranges)

    def observe(self, rule: str, line: int, severity: Severity, title: str, **fields: Any) -> Observation:
        evidence = self.line(line).strip()[:LONGEST_QUOTE]
        fields = {"defect": defects.of_analyser(rule), **fields}
        return Observation(
            rule=rule, path=self.path, line=line, severity=severity, title=title, evidence=evidence, **fields
        )
