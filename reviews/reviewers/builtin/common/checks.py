"""A check looks at one parsed file and names its faults. What is said of each is in faults.toml."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import ANY_FUNCTION, enclosing, field, first_line, text, walk
from reviews.rules.record.report import Observation
from reviews.rules.text import shorten
from reviews.rules.vocabulary import Severity


class Fault(NamedTuple):
    rule: str
    place: Node | int  # or its line
    subject: str = ""  # stands for `{}` in the rule's title
    severity: Severity | None = None  # where it is not the rule's own


class Code:
    """A file's syntax tree, with its nodes by type. It is dropped once the file is checked."""

    def __init__(self, change: Change, source: Source, root: Node) -> None:
        self.change, self.source, self.root = change, source, root
        self._nodes: dict[str, list[Node]] = defaultdict(list)
        for node in walk(root):
            self._nodes[node.type].append(node)

    def all(self, *types: str) -> list[Node]:
        return [node for kind in types for node in self._nodes[kind] if not node.has_error]


Check = Callable[[Code], Iterator[Fault]]


@dataclass(frozen=True)
class Written:
    """A check for what is a fault as it is written, whatever values reach it."""

    rule: str
    types: str
    pattern: str  # for the start of the node, without its spaces
    beside: str = ""  # has to be in its statement, or in its function's name
    severity: Severity | None = None

    def __call__(self, code: Code) -> Iterator[Fault]:
        for node in code.all(*self.types.split()):
            start = b"".join((node.text or b"")[:400].split()).decode(errors="replace")
            if (found := re.match(self.pattern, start)) and re.search(self.beside, _context(node), re.IGNORECASE):
                yield Fault(self.rule, node, found.groupdict().get("subject") or "", self.severity)


def _context(node: Node) -> str:
    name = text(field(enclosing(node, *ANY_FUNCTION), "name"))
    while node.parent and first_line(node.parent) == first_line(node) and node.parent.type not in ANY_FUNCTION:
        node = node.parent
    return f"{name} {text(node)[:400]}"


@cache
def _wording() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("faults.toml").read_text(encoding="utf-8"))


def observe(source: Source, fault: Fault, category: str) -> Observation:
    said = dict(_wording()[fault.rule])
    severity, title = Severity(said.pop("severity")), said.pop("title")
    line = fault.place if isinstance(fault.place, int) else first_line(fault.place)
    title = title.replace("{}", shorten(" ".join(fault.subject.split()), 60))
    return source.observe(fault.rule, line, fault.severity or severity, title, category=category, **said)
