"""What is known of a test once it is parsed, in any language."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from tree_sitter import Node

from reviews.reviewers.builtin.syntax import CALLS, CREATIONS, chain, compact, find, parts, unwrap, walk

CHECKING_NAME = re.compile(
    r"(?i:(^|_)(assert|expect|verify|check|ensure|should|must|compare))|Assert|Expect|^fail|^raise_for"
)
_LITERALS = {"true", "false", "none", "null", "undefined", "integer", "float", "number", "string", "template_string"}
_COLLECTIONS = {"list", "tuple", "set", "dictionary", "pair", "array", "object"}
_OPERATIONS = {"unary_operator", "unary_expression", "not_operator", "binary_operator", "binary_expression"}


@dataclass
class Check:
    node: Node
    vacuous: str = ""  # why it cannot fail
    swallowed: bool = False

    @property
    def is_real(self) -> bool:
        return not self.vacuous and not self.swallowed


@dataclass
class Skip:
    node: Node
    conditional: bool = False
    runs: bool = False  # it still runs, and is expected to fail


@dataclass
class Case:
    """A test, or a group of tests, which can only be skipped or focused."""

    name: str
    groups: tuple[str, ...]
    node: Node
    body: Node | None
    is_group: bool = False
    checks: list[Check] = field(default_factory=list)
    skip: Skip | None = None
    focused: bool = False
    delegates: bool = False  # it calls something that may assert for it
    runs_code: bool = True
    only_mocks: bool = False

    @property
    def key(self) -> tuple[str, ...]:
        return *self.groups, self.name

    @property
    def real_checks(self) -> int:
        return sum(check.is_real for check in self.checks)

    @property
    def callees(self) -> set[str]:
        return {chain(call)[-1] for call in find(self.node, *CALLS)}


# The surest first. The last two follow a test that was renamed, or moved to another group.
_LIKENESSES: tuple[Callable[[Case], Hashable], ...] = (
    lambda case: (case.key, compact(case.body)),
    lambda case: case.key,
    lambda case: compact(case.body) or case.key,
    lambda case: case.name,
)


def with_earlier(cases: list[Case], old: list[Case]) -> list[tuple[Case, Case | None]]:
    """Each test with what it was on the base, one to one, so that a copy of an old test is a new one."""
    earlier: dict[int, Case] = {}
    for likeness in _LIKENESSES:
        unpaired = defaultdict(list)
        for was in old:
            unpaired[was.is_group, likeness(was)].append(was)
        for position, case in enumerate(cases):
            if position not in earlier and (alike := unpaired[case.is_group, likeness(case)]):
                earlier[position] = alike.pop(0)
        old = [was for alike in unpaired.values() for was in alike]
    return [(case, earlier.get(position)) for position, case in enumerate(cases)]


def is_constant(node: Node) -> bool:
    node = unwrap(node)
    if node.type in _LITERALS:
        return not find(node, "interpolation", "template_substitution")
    if node.type in _COLLECTIONS or node.type in _OPERATIONS:
        return all(part.type == "property_identifier" or is_constant(part) for part in parts(node))
    return False


def same_value(left: Node, right: Node) -> str:
    """Why two sides are always equal, if they are. Two calls may well give different results."""
    if compact(left) == compact(right) and not any(node.type in {*CALLS, *CREATIONS} for node in walk(left)):
        return "it compares a value with itself"
    if unwrap(left).type in _LITERALS and unwrap(right).type in _LITERALS:
        return ""  # it always fails
    return "it compares constants" if is_constant(left) and is_constant(right) else ""
