"""One version of one file."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from reviews.rules.changes.files import ChangedFile, FileKind
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation
from reviews.rules.text import split_lines
from reviews.rules.vocabulary import Severity

if TYPE_CHECKING:
    from tree_sitter import Node

PYTHON = "python"
LONGEST_QUOTE = 4_000  # cut to size only after masking, which has to see a secret whole
_LANGUAGES = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
}
_PYTHON_SCRIPT = re.compile(r"#!.*\b(python[\d.]*|uv run)\b")
_TEST_DATA = [
    "fixtures/",
    "data/",
    "testdata/",
    "test_data/",
    "test-data/",
    "cases/",
    "samples/",
    "resources/",
]


def language_of(path: str, text: str = "") -> str | None:
    suffix = PurePosixPath(path).suffix.lower()
    return PYTHON if not suffix and _PYTHON_SCRIPT.match(text) else _LANGUAGES.get(suffix)


@dataclass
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
    def is_test_data(self) -> bool:
        """Input for tests, which may be broken on purpose."""
        is_input = matches(self.path, _TEST_DATA) and not matches(self.path, ["test_*.py", "conftest.py"])
        return self.is_test and is_input

    @cached_property
    def language(self) -> str | None:
        return language_of(self.path, self.text)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def tree(self) -> "Node":
        from reviews.reviewers.builtin.syntax import parse

        return parse(self.text, self.language or PYTHON)

    def line(self, number: int | None) -> str:
        return self.lines[number - 1] if number and number <= len(self.lines) else ""

    def is_added(self, number: int) -> bool:
        return any(first <= number <= last for first, last in self.file.ranges)

    def observe(self, rule: str, line: int, severity: Severity, title: str, **fields: Any) -> Observation:
        evidence = self.line(line).strip()[:LONGEST_QUOTE]
        return Observation(
            rule=rule, path=self.path, line=line, severity=severity, title=title, evidence=evidence, **fields
        )
