"""Reading pytest and unittest tests."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.ghost_tests.cases import Case, Check, Skip, is_constant, same_value
from reviews.reviewers.builtin.ghost_tests.mocks import only_mocks
from reviews.reviewers.builtin.python.test_helpers import Helpers
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import (
    ancestors,
    arguments,
    chain,
    compact,
    contains,
    decorators,
    field,
    find,
    parts,
    text,
    unwrap,
    walk,
)
from reviews.rules.globs import matches

_TEST_FILES = ["test*.py", "*_test.py", "*_tests.py"]
_CHECKS = re.compile(
    r"_?assert\w*|fail(If|Unless)?\w*|raises\w*|warns|deprecated_call|RaisesGroup|expect|(eq|ne|ok|is|in|not_in)_|\w*match_line\w*"
)
_SKIPS = {"skip", "skipTest", "SkipTest", "xfail", "expectedFailure"}
_CONDITIONAL_SKIPS = {"skipif": "True", "skipIf": "True", "skipUnless": "False"}
_EQUALITIES = re.compile(r"assert(Equals?|Is|AlmostEqual|(Count|List|Dict|Set|Tuple|Sequence|Greater|Less)Equal)")
_NOT_MOCK_METHODS = re.compile(r"called_(once|with|once_with)|not_called|has_calls")
_CATCHES_FAILURE = re.compile(r"\b(AssertionError|Exception|BaseException)\b|^except\s*:")
_FALSY = re.compile(r"""False|None|0|0\.0|""|''|\[\]|\(\)|\{\}""")


def cases(change: Change, source: Source) -> list[Case]:
    if not matches(source.path.rpartition("/")[2], _TEST_FILES):
        return []
    module = Case(source.path.rpartition("/")[2], (), source.tree, None, is_group=True, skip=_skip([], source.tree))
    return [module, *_cases_in(source.tree, (), Helpers(change, source, _is_check))]


def _cases_in(block: Node | None, groups: tuple[str, ...], helpers: Helpers) -> Iterator[Case]:
    for node in walk(block, skip={"function_definition", "class_definition", "expression_statement"}):
        name, body = text(field(node, "name")), field(node, "body")
        if node.type == "class_definition" and "test" in (name + text(field(node, "superclasses"))).lower():
            yield Case(name, groups, node, body, is_group=True, skip=_skip(decorators(node), body))
            yield from _cases_in(body, (*groups, name), helpers)
        elif node.type == "function_definition" and name.startswith("test"):
            marks = decorators(node)
            if not any(chain(mark)[-1] in ("fixture", "abstractmethod", "property") for mark in marks):
                yield _case(node, groups, marks, helpers)


def _case(function: Node, groups: tuple[str, ...], marks: list[Node], helpers: Helpers) -> Case:
    body = field(function, "body")
    checks = [Check(node, _vacuous(node), _is_swallowed(node, function)) for node in walk(body) if _is_check(node)]
    for statement in find(body, "expression_statement"):
        last = chain(parts(statement)[0])[-1]
        if parts(statement)[0].type == "attribute" and last.startswith("assert"):
            checks.append(Check(statement, f"`{last}` is named but never called"))
        elif parts(statement)[0].type == "call" and _NOT_MOCK_METHODS.fullmatch(last):
            checks.append(Check(statement, f"a mock has no `{last}`, and accepts any call"))
    stop = next((statement for statement in parts(body) if statement.type == "return_statement"), None)
    for check in checks:
        if stop and check.node.start_byte > stop.end_byte:
            check.vacuous = "the test returns before it is reached"
    return Case(
        text(field(function, "name")),
        groups,
        function,
        body,
        checks=checks,
        skip=_skip(marks, body),
        delegates=any(map(_may_check, marks))
        or (not any(check.is_real for check in checks) and helpers.may_assert(function)),
        runs_code=any(
            node.type in ("call", "attribute", "import_statement", "import_from_statement") for node in walk(body)
        ),
        only_mocks=only_mocks(function, checks, _is_check, marks),
    )


def _is_check(node: Node) -> bool:
    if node.type == "call":
        return bool(_CHECKS.fullmatch(chain(node)[-1]))
    return node.type == "assert_statement" or (node.type == "raise_statement" and "Assertion" in text(node))


def _may_check(mark: Node) -> bool:
    name = chain(mark)[-1]
    return bool(re.search("raises|check|assert|compar|benchmark", name)) or '"error' in text(mark)


def _vacuous(check: Node) -> str:
    if check.type == "assert_statement":
        return _always_true(parts(check)[0])
    name, given = (chain(check)[-1], arguments(check)) if check.type == "call" else ("", [])
    if name in ("assertTrue", "assert_") and given:
        return _always_true(given[0])
    if name in ("assertFalse", "assertIsNone") and given and _FALSY.fullmatch(text(given[0])):
        return "it asserts a constant"
    if name == "assertGreaterEqual" and len(given) > 1 and chain(given[0]) == ["len"] and text(given[1]) == "0":
        return "a length is never negative"
    return same_value(given[0], given[1]) if _EQUALITIES.fullmatch(name) and len(given) > 1 else ""


def _always_true(condition: Node) -> str:
    condition = unwrap(condition)
    sides, operator = parts(condition), text(field(condition, "operator") or field(condition, "operators"))
    if condition.type == "tuple" and sides:
        return "a tuple is always true"
    if is_constant(condition):
        return "" if _FALSY.fullmatch(text(condition)) or text(condition) == "not True" else "it asserts a constant"
    if condition.type in ("lambda", "generator_expression"):
        return "a function or generator is always true"
    if condition.type == "boolean_operator" and operator == "or" and any(map(_always_true, sides)):
        return "one side of its `or` is always true"
    if condition.type == "comparison_operator" and len(sides) == 2:
        if operator == ">=" and chain(sides[0]) == ["len"] and text(sides[1]) == "0":
            return "a length is never negative"
        return same_value(*sides) if operator in ("==", "is", "<=", ">=") else ""
    if _NOT_MOCK_METHODS.fullmatch(name := chain(condition)[-1]) and len(chain(condition)) > 1:
        return f"a mock has no `{name}`, and anything that it makes up is true"
    return "everything is an object" if re.fullmatch(r"isinstance\(.*,object\)", compact(condition)) else ""


def _is_swallowed(check: Node, function: Node) -> bool:
    if check.type == "call" and chain(check)[0] == "pytest":
        return False  # its failures are not exceptions that `except Exception` catches
    for parent in ancestors(check, within=function):
        if parent.type == "function_definition":
            return False
        if not contains(field(parent, "body"), check):
            continue
        if parent.type == "with_statement" and re.search(
            r"suppress\(.*\b(AssertionError|(Base)?Exception)\b", text(parts(parent)[0])
        ):
            return True
        for handler in parts(parent) if parent.type == "try_statement" else ():
            if handler.type == "except_clause" and _CATCHES_FAILURE.search(text(handler).partition("\n")[0]):
                # A handler that records the failure or retries, or an `else` that fails, handles it on purpose.
                clauses = [node for part in parts(parent)[1:] if part.type != "finally_clause" for node in walk(part)]
                acts = any(node.type in ("raise_statement", "assignment") or _is_check(node) for node in clauses)
                return not acts and not re.search(r"\.(append|add|put|set\w*)\(|sleep\(", text(handler))
    return False


def _skip(marks: list[Node], body: Node | None) -> Skip | None:
    """From decorators, from `pytestmark`, or from a statement that always runs."""
    candidates = list(marks)
    for statement in parts(body):
        first = next(iter(parts(statement)), statement)
        if statement.type in ("expression_statement", "raise_statement") and first.type == "call":
            candidates += [first] if chain(first)[0] in ("pytest", "self", "unittest", "SkipTest") else []
        elif first.type == "assignment" and text(field(first, "left")) == "pytestmark":
            value = field(first, "right")
            candidates += parts(value) if value and value.type in ("list", "tuple") else [value or first]
    skips = []
    for node in candidates:
        name, given = chain(node)[-1], arguments(node)
        if name in _CONDITIONAL_SKIPS:
            skips.append(Skip(node, not given or text(given[0]) != _CONDITIONAL_SKIPS[name]))
        elif name in _SKIPS:
            has_condition = name == "xfail" and "mark" in chain(node) and (bool(given) or "condition=" in text(node))
            skips.append(Skip(node, has_condition, runs=name in ("xfail", "expectedFailure")))
    return min(skips, key=lambda skip: skip.conditional, default=None)
