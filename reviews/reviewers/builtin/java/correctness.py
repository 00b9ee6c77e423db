"""Mistakes in Java that need only the types that a file declares."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from reviews.reviewers.builtin.common.checks import Check, Code, Fault, Written
from reviews.reviewers.builtin.common.formats import Formats
from reviews.reviewers.builtin.common.names import named_elsewhere, only_read
from reviews.reviewers.builtin.common.slips import SLIPS
from reviews.reviewers.builtin.syntax import (
    ANY_FUNCTION,
    ancestors,
    arguments,
    callee,
    compact,
    contains,
    enclosing,
    field,
    find,
    next_statement,
    operator,
    parts,
    text,
)

_HOLDS_A_FILE = re.compile(r"new (File(In|Out)putStream|File(Reader|Writer)|RandomAccessFile|(Server)?Socket|ZipFile)")
_STRING_METHODS = r"trim|strip|to(Lower|Upper)Case|substring|replace(All|First)?|concat"
_PACKAGES = {"java", "javax", "jakarta", "com", "org", "io", "net", "sun", "android"}


def _undefined_names(code: Code) -> Iterator[Fault]:
    """Where a class inherits, a name may be a field of a class that is not here."""
    if code.all("asterisk") and "import static" in code.source.text:
        return
    for name, use in only_read(code).items():
        inherits = any(field(one, "superclass") or one.type == "object_creation_expression" for one in ancestors(use))
        if name[0].islower() and name not in _PACKAGES and not inherits and not _may_be_package(code, name, use):
            yield Fault("undefined-name", use, name)


def _may_be_package(code: Code, name: str, use: Node) -> bool:
    is_qualifier = use.parent and use.parent.type == "field_access"
    return bool(is_qualifier or (code.all("super_interfaces") and named_elsewhere(code, name, "*.java")))


def _type_of(name: Node | None) -> str:
    """As the method around it declares it."""
    method = enclosing(name, "method_declaration", "constructor_declaration") if name else None
    for one in find(method, "formal_parameter", "variable_declarator") if name and name.type == "identifier" else ():
        if text(field(one, "name")) == text(name):
            return text(field(one, "type") or field(one.parent, "type"))
    return ""


def _comparisons(code: Code) -> Iterator[Fault]:
    for node in code.all("binary_expression"):
        sides = parts(node)
        if operator(node) not in ("==", "!="):
            continue
        # Before a real comparison, that of two variables is a short cut.
        are_strings = all(_type_of(one) == "String" for one in sides) and not _compares_by_value(node)
        if are_strings or any(one.type == "string_literal" for one in sides):
            yield Fault("compares-identity", node, text(node))
        elif any(re.fullmatch(r"(Double|Float)\.NaN", text(one)) for one in sides):
            yield Fault("never-equal", node, text(node))
    for call in code.all("method_invocation"):
        owner, given = field(call, "object"), arguments(call)
        if text(field(call, "name")) != "equals" or len(given) != 1 or not owner:
            continue
        if text(given[0]) == "null":
            yield Fault("never-equal", call, text(call))
        elif text(given[0]) == text(owner) and owner.type == "identifier":
            yield Fault("same-operands", call, text(call))
        elif _type_of(owner).endswith("[]"):
            yield Fault("compares-identity", call, text(call))


def _compares_by_value(node: Node) -> bool:
    return bool(re.search(r"\.(equals|compare|regionMatches)", text(enclosing(node, *ANY_FUNCTION))))


def _dropped_results(code: Code) -> Iterator[Fault]:
    for statement in code.all("expression_statement"):
        call = parts(statement)[0]
        name = text(field(call, "name"))
        methods = {"String": _STRING_METHODS, "BigDecimal": r"add|subtract|multiply|divide|negate|setScale"}
        if name and re.fullmatch(methods.get(_type_of(field(call, "object")), ""), name):
            yield Fault("result-dropped", statement, name)


def _unclosed(code: Code) -> Iterator[Fault]:
    for one in code.all("variable_declarator"):
        method, value, name = enclosing(one, *ANY_FUNCTION), field(one, "value"), text(field(one, "name"))
        opens = any(_HOLDS_A_FILE.fullmatch(callee(made)) for made in find(value, "object_creation_expression"))
        if not (method and value and opens and value.type == "object_creation_expression"):
            continue
        uses = [use for use in find(method, "identifier") if text(use) == name and not contains(one, use)]
        # Whatever is handed on may be closed there.
        if all(field(use.parent, "object") == use and text(field(use.parent, "name")) != "close" for use in uses):
            yield Fault("resource-leak", one, name)


def _changed_in_loop(code: Code) -> Iterator[Fault]:
    for loop in code.all("enhanced_for_statement"):
        items = field(loop, "value")
        if not re.match(r"((Array|Linked)?List|(Hash|Tree)?Set)<", _type_of(items)):
            continue
        for statement in find(field(loop, "body"), "expression_statement"):
            after = next_statement(statement)
            leaves = after and after.type in ("break_statement", "return_statement")
            if re.match(rf"{text(items)}\.(remove|add)\(", compact(statement)) and not leaves:
                yield Fault("changed-in-loop", statement, text(items))


def _equals_alone(code: Code) -> Iterator[Fault]:
    for body in code.all("class_body"):
        methods = {text(field(one, "name")): one for one in parts(body) if one.type == "method_declaration"}
        if "equals" in methods and "hashCode" not in methods and not field(body.parent, "superclass"):
            yield Fault("equals-without-hash", methods["equals"])


CHECKS: tuple[Check, ...] = (
    *SLIPS,
    _undefined_names,
    _comparisons,
    _dropped_results,
    _unclosed,
    _changed_in_loop,
    _equals_alone,
    Formats(r"String\.format|System\.(out|err)\.printf"),
    Written("error-not-thrown", "expression_statement", r"new(?P<subject>\w*(Exception|Error))\([^()]*\);$"),
    Written("date-pattern", "string_literal", r'"(?P<subject>YYYY)[-/.]?MM', "DateFormat|ofPattern"),
    Written("inexact-decimal", "object_creation_expression", r"newBigDecimal\(\d+\.\d*[1-9]\d*\)"),
)
