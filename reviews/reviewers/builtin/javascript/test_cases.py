"""Reading JavaScript and TypeScript tests: Jest, Vitest, Mocha, Jasmine, Playwright, AVA and node:test."""

import re

from tree_sitter import Node

from reviews.reviewers.builtin.ghost_tests.cases import CHECKING_NAME, Case, Check, Skip, is_constant, same_value
from reviews.reviewers.builtin.ghost_tests.mocks import only_mocks
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import (
    ancestors,
    arguments,
    chain,
    contains,
    field,
    find,
    parts,
    text,
    unwrap,
    walk,
)

_TESTS = {"it", "test", "specify", "xit", "xtest", "fit"}
_GROUPS = {"describe", "context", "suite", "xdescribe", "xcontext", "fdescribe"}
_MODIFIERS = {"skip", "only", "each", "for", "concurrent", "serial", "failing", "fails", "fixme", "skipIf", "runIf"}
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "generator_function"}
_EQUALITIES = re.compile(r"toBe|to(Strict)?Equal|eq|eql|is|(deep)?([sS]trict)?[eE]quals?")
_TRUTHS = {"toBeTruthy", "toBeDefined", "toBeFalsy", "toBeNull", "toBeUndefined", "ok", "true", "assert"}
_THROWS_BY_ITSELF = re.compile(r"(get|find)(All)?By[A-Z]\w*|waitFor\w*|should|rejects|throws")
_TEST_SUPPORT = re.compile(r"test|helper|support|fixture|common|spec", re.IGNORECASE)


def cases(source: Source) -> list[Case]:
    helpers = _asserting_helpers(source.tree)
    found = []
    for call in find(source.tree, "call_expression"):
        if not (kind := _kind(call)):
            continue
        names, function = chain(call), _callback(call)
        groups = tuple(_title(parent) for parent in ancestors(call) if _kind(parent))
        case = Case(
            _title(call), groups, call, field(function, "body"), is_group=kind == "group", skip=_skip(call, function)
        )
        case.focused = "only" in names or names[0] in ("fit", "fdescribe")
        if function and not case.is_group:
            _read_body(case, function, helpers)
        else:
            case.delegates = True
        found.append(case)
    return found


def _kind(call: Node) -> str:
    if call.type != "call_expression" or field(call.parent, "function") == call or len(arguments(call)) < 2:
        return ""
    first, *rest = chain(call)
    if first == "test" and rest[:1] == ["describe"]:
        first, *rest = rest
    if not _MODIFIERS.issuperset(rest) or not (_callback(call) or arguments(call)[0].type == "string"):
        return ""
    return "test" if first in _TESTS else "group" if first in _GROUPS else ""


def _title(call: Node) -> str:
    return " ".join(text(arguments(call)[0]).strip("\"'`").split())


def _callback(call: Node) -> Node | None:
    return next((argument for argument in arguments(call)[1:] if argument.type in _FUNCTIONS), None)


def _skip(call: Node, function: Node | None) -> Skip | None:
    names = chain(call)
    options = " ".join(text(argument) for argument in arguments(call) if argument.type == "object")
    if names[0].startswith("x") or {"skip", "fixme"} & set(names) or re.search(r"\bskip:\s*(true|['\"])", options):
        return Skip(call)
    if {"skipIf", "runIf"} & set(names):
        return Skip(call, conditional=True)
    for statement in parts(field(function, "body")):
        if statement.type == "expression_statement" and re.fullmatch(r"(this|t|test|ctx)\.skip\(\);?", text(statement)):
            return Skip(statement)
    return None


def _read_body(case: Case, function: Node, helpers: set[str]) -> None:
    body = field(function, "body")
    parameters = {
        text(name) for name in find(field(function, "parameters") or field(function, "parameter"), "identifier")
    }

    def is_check(node: Node) -> bool:
        names = chain(node)
        return _is_check(node) or (len(names) == 2 and names[0] == "t" and "t" in parameters and names[1] != "log")

    for node in walk(body):
        if node.type in ("call_expression", "member_expression") and _ends_chain(node) and is_check(node):
            case.checks.append(Check(node, _vacuous(node), _is_swallowed(node, function)))
        elif node.type == "throw_statement" or _checks_a_type(node):
            case.delegates = True
        elif node.type == "call_expression" and not is_check(node):
            names = chain(node)
            hands_over = any(text(argument) in parameters for argument in arguments(node))
            reports_error = names[0] in parameters and len(names) == 1 and bool(arguments(node))
            is_helper = names[0] in helpers or any(
                CHECKING_NAME.search(name) or _THROWS_BY_ITSELF.fullmatch(name) for name in names
            )
            case.delegates |= hands_over or reports_error or is_helper or names[0] == "cy"
    case.runs_code = bool(find(body, "call_expression", "new_expression"))
    case.only_mocks = only_mocks(function, case.checks, is_check, [])


def _is_check(node: Node) -> bool:
    names = chain(node)
    return names[0] in ("expect", "assert", "expectTypeOf", "fail") or bool({"should", "expect", "assert"} & set(names))


def _checks_a_type(node: Node) -> bool:
    """The compiler fails such a test."""
    if node.type == "comment":
        return "@ts-expect-error" in text(node)
    return node.type in ("satisfies_expression", "type_alias_declaration")


def _ends_chain(node: Node) -> bool:
    is_matcher = chain(node)[0] == "expect" and re.match(r"expect\.(?!soft|poll|assertions|hasAssertions)", text(node))
    return not is_matcher and node not in (field(node.parent, "function"), field(node.parent, "object"))


def _vacuous(check: Node) -> str:
    names, given = chain(check), arguments(check)
    is_statement = bool(check.parent and check.parent.type == "expression_statement")
    if names[0] == "expect":
        if names == ["expect"]:
            return "`expect` has no matcher" if is_statement else ""
        if check.type == "member_expression" and re.match(r"to[A-Z]", names[-1]):
            return f"`{names[-1]}` is named but never called"
        subject = next(
            (call for call in find(check, "call_expression") if text(field(call, "function")) == "expect"), None
        )
        given = [*arguments(subject)[:1], *given] if subject else []
    if not given or "not" in names:
        return ""
    if _EQUALITIES.fullmatch(names[-1]) and len(given) > 1:
        # `expect(true).toBe(false)` marks a place that must not be reached.
        return "" if {text(side) for side in given[:2]} == {"true", "false"} else same_value(given[0], given[1])
    if names[-1] == "toBeGreaterThanOrEqual" and chain(given[0])[-1] == "length" and text(given[-1]) == "0":
        return "a length is never negative"
    if names[-1] in _TRUTHS and is_constant(given[0]):
        is_falsy = text(unwrap(given[0])) in ("false", "0", "null", "undefined")
        return "it asserts a constant" if is_falsy == (names[-1] in ("toBeFalsy", "toBeNull", "toBeUndefined")) else ""
    return ""


def _is_swallowed(check: Node, function: Node) -> bool:
    if chain(check)[0] == "t":
        return False  # it records a failure without throwing
    for parent in ancestors(check, within=function):
        handler = field(parent, "handler") if contains(field(parent, "body"), check) else None
        if parent.type == "call_expression" and text(field(field(parent, "function"), "property")) == "catch":
            callbacks = [argument for argument in arguments(parent) if argument.type in _FUNCTIONS]
            handler = callbacks[0] if callbacks and contains(field(parent, "function"), check) else None
        if handler:
            calls = find(handler, "call_expression")
            acts = find(handler, "throw_statement", "assignment_expression")
            return not acts and all(chain(call)[0] == "console" for call in calls)
    return False


def _asserting_helpers(root: Node) -> set[str]:
    """Names of the file's own functions that assert, and of what it imports from test support."""
    helpers, bodies = set(), {}
    for node in find(root, "import_statement", "function_declaration", "variable_declarator"):
        value = field(node, "value") or node
        origin = text(field(node, "source")) or (text(value) if chain(value)[0] == "require" else "")
        if "./" in origin and _TEST_SUPPORT.search(origin):
            helpers |= {text(name) for name in find(node, "identifier", "shorthand_property_identifier_pattern")}
        elif value.type in _FUNCTIONS:
            bodies[text(field(node, "name"))] = find(value, "call_expression", "throw_statement")
    while more := {
        name
        for name, nodes in bodies.items()
        if name not in helpers
        and any(node.type == "throw_statement" or _is_check(node) or chain(node)[0] in helpers for node in nodes)
    }:
        helpers |= more
    return helpers
