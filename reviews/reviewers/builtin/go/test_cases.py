"""Reading Go tests: the package `testing`, and testify."""

import re

from tree_sitter import Node

from reviews.reviewers.builtin.ghost_tests.cases import CHECKING_NAME, Case, Check, Skip, same_value
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import (
    arguments,
    chain,
    enclosing,
    field,
    find,
    names_in,
    operator,
    parts,
    statements,
    text,
)

_FAILS = re.compile(r"(Error|Fatal)f?|Fail(Now)?")
_SKIPS = re.compile(r"Skip(f|Now)?")


def cases(source: Source) -> list[Case]:
    found = []
    for function in (part for part in parts(source.tree) if part.type == "function_declaration"):
        name, body = text(field(function, "name")), field(function, "body")
        if name.startswith("Test") and "testing.T" in text(field(function, "parameters")):
            case = Case(name, (), function, body)
            _read_body(case, _testers(function))
            found.append(case)
    return found


def _testers(function: Node) -> set[str]:
    """The names of the test's `*testing.T`, and of its subtests'."""
    parameters = find(function, "parameter_declaration")
    return {text(field(one, "name")) for one in parameters if "testing." in text(field(one, "type"))}


def _read_body(case: Case, testers: set[str]) -> None:
    calls = find(case.body, "call_expression")
    for call in calls:
        owner, *rest = chain(call)
        method = rest[-1] if rest else ""
        if owner in testers and _FAILS.fullmatch(method):
            case.checks.append(Check(call, _never_reached(call)))
        elif owner in ("assert", "require") and method != "New":
            case.checks.append(
                Check(call, _vacuous(method, [one for one in arguments(call) if text(one) not in testers]))
            )
        elif owner in testers and _SKIPS.fullmatch(method):
            case.skip = case.skip or Skip(call, conditional=call.parent not in statements(case.body))
        elif owner in testers:
            case.delegates |= method == "Run" and not find(call, "func_literal")
        else:
            hands_over = testers & names_in(field(call, "arguments"))
            case.delegates |= bool(hands_over or owner == "panic" or CHECKING_NAME.search(method or owner))
    case.runs_code = any(chain(call)[0] not in testers for call in calls) or bool(find(case.body, "var_spec"))


def _never_reached(failure: Node) -> str:
    condition = field(enclosing(failure, "if_statement"), "condition")
    left, right = field(condition, "left"), field(condition, "right")
    if text(condition) == "false":
        return "its condition is never true"
    return same_value(left, right) if left and right and operator(condition) == "!=" else ""


def _vacuous(method: str, given: list[Node]) -> str:
    if method in ("Equal", "EqualValues", "Exactly") and len(given) > 1:
        return same_value(given[0], given[1])
    expected = {"True": "true", "False": "false", "Nil": "nil", "NoError": "nil"}.get(method)
    return "it asserts a constant" if given and text(given[0]) == expected else ""
