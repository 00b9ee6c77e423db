"""Calls that are dangerous with the wrong value, weighed by where that value comes from within the file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from reviews.reviewers.builtin.common.checks import Code, Fault
from reviews.reviewers.builtin.syntax import (
    ANY_FUNCTION,
    CALLS,
    CREATIONS,
    MEMBERS,
    ancestors,
    arguments,
    callee,
    chain,
    compact,
    contains,
    enclosing,
    field,
    find,
    names_in,
    parts,
    text,
)
from reviews.rules.vocabulary import Severity

SQL = "sql-injection"
_BINDINGS = {
    **dict.fromkeys(("variable_declarator", "var_spec", "const_spec", "resource"), ("name", "value")),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), ("left", "right")),
    **dict.fromkeys(("short_var_declaration", "assignment_statement", "range_clause"), ("left", "right")),
    "for_in_statement": ("left", "right"),
    "enhanced_for_statement": ("name", "value"),
}
_MAKES_SAFE = re.compile(
    r"(?i)(?!un)\w*(escape|quote|sanitiz|sanitis|encode|purify)\w*|parse(Int|Long|Float|Bool)|Number|Atoi|Itoa|len"
    r"|size|base(name)?|getFileName|repeat|nCopies"
)
_ONLY_JOINS = re.compile(
    r"(?i)Sprintf?|format(ted)?|concat|join|resolve|toString|valueOf|String|trim\w*|append|of|asList"
)
_LOOKS_LIKE_SQL = re.compile(r"(?is)\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from|where)\b")
# Something filled in where SQL expects a value. Tables and columns cannot be parameters, so those are built from text.
_FILLS_A_VALUE = re.compile(r"""(?i)([=<>']|\bLIKE|\b(VALUES|IN)\s*\()\s*\\?['"]?%*(\$\{|%[svq]|["'`]\s*[+)])""")


class Origin(IntEnum):
    CONSTANT = 0
    COMPUTED = 1
    PARAMETER = 2
    REQUEST = 3


class Sink(NamedTuple):
    rule: str
    callee: str  # or, for an assignment, its target
    unsafe_from: Origin
    arguments: slice = slice(1)
    holding: str = ""  # has to be in the call, without its spaces
    in_file: str = ""


@dataclass(frozen=True)
class Sinks:
    """A check. `request` matches the start of an expression, or a parameter, that holds what a client sent."""

    request: str
    sinks: tuple[Sink, ...]

    def __call__(self, code: Code) -> Iterator[Fault]:
        values = cache(lambda: _Values(code, self.request))
        for node, name, given in _uses(code):
            for sink in (sink for sink in self.sinks if re.fullmatch(sink.callee, name)):
                if re.search(sink.holding, compact(node)) and re.search(sink.in_file, code.source.text):
                    severities = [_weigh(sink, values().trace(value), node) for value in given[sink.arguments]]
                    if found := [severity for severity in severities if severity]:
                        yield Fault(sink.rule, node, name.lstrip("."), min(found, key=lambda one: one.rank))
                        break


def _uses(code: Code) -> Iterator[tuple[Node, str, list[Node]]]:
    for call in code.all(*CALLS, *CREATIONS):
        # A tagged template is given its values apart from its text.
        if (given := field(call, "arguments")) and given.type != "template_string":
            yield call, callee(call), arguments(call)
    for node in code.all("assignment_expression", "augmented_assignment_expression", "pair"):
        yield node, f"{compact(parts(node)[0])[-100:]} =", parts(node)[-1:]


class _Trace(NamedTuple):
    origin: Origin
    written: str  # every expression that went into the value
    names: set[str]


def _weigh(sink: Sink, trace: _Trace, call: Node) -> Severity | None:
    if trace.origin is Origin.CONSTANT or (sink.rule == SQL and not _LOOKS_LIKE_SQL.search(trace.written)):
        return None
    if sink.unsafe_from is Origin.REQUEST:
        if trace.origin is not Origin.REQUEST:
            return None
        return Severity.MINOR if _is_checked(trace.names, call) else Severity.MAJOR
    if trace.origin is Origin.REQUEST:
        return Severity.BLOCKER
    if trace.origin < sink.unsafe_from or (sink.rule == SQL and not _FILLS_A_VALUE.search(trace.written)):
        return Severity.MINOR
    return Severity.MAJOR


def _is_checked(names: set[str], call: Node) -> bool:
    """An earlier condition hands one of these names to a function, which may well validate it."""
    tests = [field(one, "condition") for one in find(enclosing(call, *ANY_FUNCTION), "if_statement")]
    earlier = [test for test in tests if test and test.end_byte < call.start_byte]
    return any(names & names_in(one) for test in earlier for one in find(test, *CALLS))


class _Values:
    def __init__(self, code: Code, request: str) -> None:
        self._request = re.compile(request)
        self._given: dict[str, list[Node]] = defaultdict(list)
        for node in code.all(*_BINDINGS):
            target, value = (field(node, side) for side in _BINDINGS[node.type])
            if not (target and value) or target.type in MEMBERS:
                continue
            is_pairwise = target.type == "expression_list" and len(parts(target)) == len(parts(value))
            for one, its in zip(parts(target), parts(value), strict=True) if is_pairwise else [(target, value)]:
                for name in names_in(one):
                    self._given[name].append(its)
        for call in code.all(*CALLS):
            if chain(call)[-1] in ("append", "WriteString"):
                self._given[chain(call)[0]].append(call)

    def trace(self, value: Node) -> _Trace:
        origin, written, names = Origin.CONSTANT, [text(value)], set[str]()
        functions = [parent for parent in ancestors(value) if parent.type in ANY_FUNCTION]
        parameters = {name: one for function in functions[::-1] for one in _parameters(function) for name in _own(one)}
        pending = [value]
        while pending:
            node = pending.pop()
            name = text(node)
            if node.type in CALLS and _MAKES_SAFE.fullmatch(chain(node)[-1]):
                continue
            if self._request.match(name):
                origin = Origin.REQUEST
            elif node.type in (*CALLS, *CREATIONS):
                joins = _ONLY_JOINS.fullmatch(chain(node)[-1]) or node.type in CREATIONS
                origin = origin if joins else max(origin, Origin.COMPUTED)
                owner = field(node, "object") or field(field(node, "function"), "object")
                owner = owner or field(field(node, "function"), "operand")
                is_package = owner and owner.type == "identifier" and text(owner) not in {*self._given, *parameters}
                pending += [*arguments(node), *([owner] if owner and not is_package else [])]
            elif node.type in MEMBERS:
                origin = origin if chain(node)[-1].isupper() else max(origin, Origin.COMPUTED)
                pending += [] if chain(node)[-1].isupper() else parts(node)[:1]
            elif node.type == "identifier" and name not in names:
                names.add(name)
                given = [one for one in self._given.get(name, ()) if _is_in_reach(one, value, functions)]
                written += map(text, given)
                pending += given
                origin = max(origin, self._of_name(name, parameters.get(name), bool(given)))
            elif node.type not in ANY_FUNCTION:
                pending += parts(node)
        return _Trace(origin, "\n".join(written), names)

    def _of_name(self, name: str, parameter: Node | None, is_given: bool) -> Origin:
        if not parameter:
            return Origin.CONSTANT if is_given or name.isupper() or name.startswith("__") else Origin.COMPUTED
        if re.fullmatch(r"(:\s*)?(u?int\d*|long|Integer|Long|number|bool(ean)?)", text(field(parameter, "type"))):
            return Origin.CONSTANT
        return Origin.REQUEST if self._request.match(text(parameter)) else Origin.PARAMETER


def _parameters(function: Node) -> list[Node]:
    given = field(function, "parameters") or field(function, "parameter")
    return [given] if given and given.type == "identifier" else parts(given)


def _own(parameter: Node) -> set[str]:
    return {text(name) for name in parameter.children_by_field_name("name")} or names_in(parameter)


def _is_in_reach(given: Node, value: Node, functions: list[Node]) -> bool:
    """Set at the top of the file, or earlier in a function around the use."""
    owner = enclosing(given, *ANY_FUNCTION)
    return not owner or (owner in functions and given.start_byte < value.start_byte and not contains(given, value))
