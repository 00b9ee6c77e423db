"""Slips that look the same in JavaScript, Go and Java."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from reviews.reviewers.builtin.common.checks import Check, Code, Fault
from reviews.reviewers.builtin.syntax import (
    ANY_FUNCTION,
    CALLS,
    CREATIONS,
    MEMBERS,
    compact,
    enclosing,
    field,
    find,
    next_statement,
    operator,
    parts,
    statements,
    text,
    unwrap,
    walk,
)
from reviews.rules.changes.languages import GO

_HAS_EFFECTS = {*CALLS, *CREATIONS, "update_expression", "assignment_expression", "await_expression"}
_NULL = {"null", "nil", "undefined"}
_LITERAL = re.compile(r"""["'\d]|(true|false|null|undefined)$""")
_ASSIGNMENTS = ("assignment_expression", "assignment_statement", "short_var_declaration")
_DOES_SOMETHING = {"expression_statement", "return_statement", "if_statement", "assignment_statement", "for_statement"}


def is_plain(node: Node | None) -> bool:
    """It has the same value each time."""
    return not any(part.type in _HAS_EFFECTS or operator(part) == "<-" for part in walk(node))


def _same_operands(code: Code) -> Iterator[Fault]:
    for node in code.all("binary_expression"):
        left, right, sign = field(node, "left"), field(node, "right"), operator(node)
        if sign not in ("==", "===", "<", ">", "<=", ">=", "&&", "||") or text(left) != text(right):
            continue
        # A number that is not equal to itself is NaN.
        tests_for_nan = "=" in sign and re.search(r"NaN|isNan", text(enclosing(node, *ANY_FUNCTION) or node))
        if is_plain(left) and not tests_for_nan:
            yield Fault("same-operands", node, text(node))


def _self_assignment(code: Code) -> Iterator[Fault]:
    for node in code.all("assignment_expression", "assignment_statement"):
        left = field(node, "left")
        is_same = operator(node) in ("", "=") and text(left) == text(field(node, "right"))
        if is_same and is_plain(left) and not text(left).endswith((".href", ".src", ".width")):
            yield Fault("self-assignment", node, text(left))


def _repeated_condition(code: Code) -> Iterator[Fault]:
    for node in code.all("if_statement"):
        condition, later = field(node, "condition"), _else_if(node)
        while later and not field(later, "initializer") and is_plain(condition):
            if text(field(later, "condition")) == text(condition):
                yield Fault("repeated-condition", later, text(condition))
            later = _else_if(later)


def _else_if(node: Node) -> Node | None:
    other = field(node, "alternative")
    other = next(iter(parts(other)), None) if other and other.type == "else_clause" else other
    return other if other and other.type == "if_statement" else None


def _unreachable(code: Code) -> Iterator[Fault]:
    for node in code.all("return_statement", "throw_statement", "break_statement", "continue_statement"):
        after = next_statement(node)
        in_block = node.parent and node.parent.type in ("block", "statement_block", "statement_list", "switch_case")
        if in_block and after and after.type in _DOES_SOMETHING and not text(after).startswith("panic("):
            yield Fault("unreachable", after)


def _off_by_one(code: Code) -> Iterator[Fault]:
    for loop in code.all("for_statement"):
        clause = next((part for part in parts(loop) if part.type == "for_clause"), loop)
        bound = re.fullmatch(
            r"(\w+)<=(?:([\w.]+)\.(?:length(?:\(\))?|size\(\))|len\(([\w.]+)\));?", compact(field(clause, "condition"))
        )
        if not bound:
            continue
        index, items, body = bound[1], re.escape(bound[2] or bound[3]), compact(field(loop, "body"))
        is_guarded = re.search(rf"\b{index}(<|>=|[=!]==?)(len\()?{items}\b", body)
        if not is_guarded and re.search(rf"{items}(\[{index}\]|\.(get|charAt)\({index}\))", body):
            yield Fault("off-by-one", loop, bound[2] or bound[3])


def _null_dereference(code: Code) -> Iterator[Fault]:
    for test in code.all("binary_expression"):
        subject, sign = field(test, "left"), operator(test)
        if sign in ("==", "===", "!=", "!==") and text(field(test, "right")) in _NULL and subject and is_plain(subject):
            known = _where_null(test, is_equal=sign.startswith("="))
            if use := _first_dereference(known, text(subject), allows_methods=code.source.language is GO):
                yield Fault("null-dereference", use, text(subject))


def _where_null(test: Node, *, is_equal: bool) -> Node | None:
    """The code that runs only once this test has found a null."""
    while test.parent and test.parent.type == "parenthesized_expression":
        test = test.parent
    parent = test.parent
    if parent and parent.type == "if_statement" and field(parent, "condition") == test:
        branch = field(parent, "consequence" if is_equal else "alternative")
        return next(iter(statements(branch)), None)
    if operator(parent) == ("&&" if is_equal else "||") and field(parent, "left") == test:
        return field(parent, "right")
    return None


def _first_dereference(where: Node | None, name: str, *, allows_methods: bool) -> Node | None:
    if not where or any(name in text(field(one, "left")) for one in find(where, *_ASSIGNMENTS)):
        return None
    for node in walk(where, skip=ANY_FUNCTION):
        if node.type in (*MEMBERS, "method_invocation") and not field(node, "optional_chain"):
            # Go calls a method on a nil pointer, but never on a nil error.
            is_allowed = allows_methods and field(node.parent, "function") == node and name != "err"
            if text(field(node, "object") or field(node, "operand")) == name and not is_allowed:
                return node
    return None


def _division_by_zero(code: Code) -> Iterator[Fault]:
    for node in code.all("binary_expression"):
        left = text(field(node, "left"))
        # A literal over zero is how infinity is written.
        if operator(node) in ("/", "%") and text(field(node, "right")) == "0" and not re.match(r"-?[\d.]", left):
            yield Fault("division-by-zero", node)


def _conditions(code: Code) -> Iterator[Fault]:
    for node in code.all("if_statement"):
        condition, body = field(node, "condition"), field(node, "consequence")
        if text(body) == ";" and not field(node, "alternative"):
            yield Fault("empty-if", node)
        inner = unwrap(condition) if condition else node
        value = field(inner, "right")
        if inner.type == "assignment_expression" and value and _LITERAL.match(text(value)):
            yield Fault("assignment-in-condition", node, text(inner))


def _handlers(code: Code) -> Iterator[Fault]:
    for node in code.all("catch_clause"):
        if compact(field(node, "body")) == "{}" and not re.search(r"ignore|expected|unused|\(_", text(node)):
            yield Fault("empty-catch", node)
    for node in code.all("finally_clause"):
        yield from (
            Fault("return-in-finally", one) for one in statements(parts(node)[-1]) if one.type == "return_statement"
        )


SLIPS: tuple[Check, ...] = (
    _same_operands,
    _self_assignment,
    _repeated_condition,
    _unreachable,
    _off_by_one,
    _null_dereference,
    _division_by_zero,
    _conditions,
    _handlers,
)
