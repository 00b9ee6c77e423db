"""Ruff's security rules for Python, weighed by what reaches the call, and secrets in any file."""

import re
from collections.abc import Callable
from functools import cache

from tree_sitter import Node

from reviews.reviewers.builtin.baseline import against_base
from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.python import ruff, verification
from reviews.reviewers.builtin.python.ruff_rules import SECURITY_RULES, Rule, observe
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import arguments, chain, enclosing, field, find, parameters, parts, text
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import SECURITY, Severity

_INJECTIONS = {"S102", "S307", "S602", "S605", "S608", "S301", "S302", "S506", "S308", "S704"}
_REQUEST = re.compile(
    r"\brequest\.(args|form|values|json|get_json|data|get_data|body|GET|POST|cookies|COOKIES|headers|query_params)\b"
)
_RUNS_ITS_INPUT = {"S102", "S307", "S301", "S302", "S506"}  # no quoting makes it safe
_FROM_OUTSIDE = re.compile(r"\b(input\(|argv\b|stdin\b|request\.)")
_CONVERTS = re.compile(r"int|float|len|bool")
_SANITISES = re.compile(r"int|float|len|bool|format_html|urlencode|(?!un)\w*(?<!un)(quote|escape)\w*")
_GUARDS_SOMETHING = re.compile(r"passw|secret|token|otp\b|nonce|salt|api_?key|session_?id", re.IGNORECASE)
# A placeholder where SQL expects a value. Tables and columns cannot be parameters, so those are built from strings.
_SQL_VALUE = re.compile(
    r"""([=<>]|\bLIKE|\b(VALUES|IN)\s*\()\s*\\?['"]?%?(\{|%[sd(]|["']\s*\+)|'%?(\{|%s|"\s*\+)""", re.IGNORECASE
)


def analyse(change: Change) -> Analysis:
    result = ruff.run_lint(change, change.python, ruff.Lint(ruff.only(list(SECURITY_RULES)), _judge))
    for source in change.python:
        change.keep_going()
        result.observations += _unverified(source, result.observations)
    result.read |= change.gone_python()
    return result


def _unverified(source: Source, from_ruff: list[Observation]) -> list[Observation]:
    """What the change adds, on lines that ruff has not reported."""
    if not (now := list(verification.switched_off(source))):
        return []
    before = list(verification.switched_off(source.before)) if source.before else []
    taken = {seen.line for seen in from_ruff if (seen.path, seen.rule) == (source.path, "S501")}
    # A context is switched off in two lines, which are one fault.
    new = [seen for seen in against_base(source, now, before) if seen.absent_on_base and seen.line not in taken]
    lines = {seen.line for seen in new}
    return [seen for seen in new if (seen.line or 0) - 1 not in lines]


def _judge(source: Source, diagnostic: ruff.Diagnostic) -> Observation | None:
    rule = SECURITY_RULES.get(diagnostic.code)
    # After a lone carriage return, ruff's column no longer points into git's line.
    if rule and "\r" not in source.line(diagnostic.line):
        rule = _weigh(source, rule, diagnostic.code, source.node_at(diagnostic.line, diagnostic.column))
    if rule and source.is_test and diagnostic.code != "PLE2502":
        # Tests do unsafe things on purpose, to input of their own.
        rule = rule._replace(severity=Severity.NIT) if rule.severity.serious else None
    return observe(source, diagnostic, rule, SECURITY) if rule else None


def _weigh(source: Source, rule: Rule, code: str, node: Node) -> Rule | None:
    statement = enclosing(node, "expression_statement", "return_statement") or node.parent or node
    function = enclosing(node, "function_definition")
    if code in _INJECTIONS:
        subject = _query(node) if code == "S608" else _first_argument(node)
        makes_safe = _CONVERTS if code in _RUNS_ITS_INPUT else _SANITISES
        values = _origins(source, subject, function, makes_safe) if subject else []
        if subject and not values:
            return None
        if code == "S608" and not _fills_in_a_value(text(subject), " ".join(map(text, values))):
            return rule._replace(severity=Severity.MINOR, detail="Only names or clauses seem to be filled in.")
        if any(_REQUEST.match(text(value).removeprefix("self.")) for value in values):
            severity = Severity.BLOCKER if rule.severity.serious else Severity.MAJOR
            return rule._replace(severity=severity, detail=f"{rule.detail} The value comes from the request.")
    elif code in ("S303", "S324", "S311"):
        context = text(statement) + text(field(function, "name"))
        if re.search("passw", context, re.IGNORECASE) or (code == "S311" and _GUARDS_SOMETHING.search(context)):
            return rule._replace(severity=Severity.MAJOR)
        return None if code == "S311" else rule
    elif code == "S103" and re.search(r"0o\d?\d\d[2367]\b", text(statement)):
        return rule._replace(severity=Severity.MAJOR)
    elif code == "S701" and not re.search(r"html|autoescape", text(function or statement), re.IGNORECASE):
        return rule._replace(severity=Severity.MINOR)
    return rule


def _filled_from_outside(source: Source) -> set[str]:
    """Capitals mark a constant, unless a script fills it from its input."""
    return {text(field(one, "left")) for one in find(source.tree, "assignment") if _FROM_OUTSIDE.search(text(one))}


def _fills_in_a_value(query: str, values: str) -> bool:
    if re.search(r"placeholder|marks|\b_\b", values):
        return False  # one placeholder for each item of a list
    # Without a `%` operator, `%s` is the driver's own placeholder.
    is_percent_formatted = re.search(r"""["')]\s*%\s*[\w({]""", re.sub(r"%[sd]\b", "", query))
    return bool(_SQL_VALUE.search(query if is_percent_formatted else re.sub(r"%[sd(]", "?", query)))


def _first_argument(node: Node) -> Node | None:
    call = enclosing(node, "call")
    return next(iter(arguments(call)), None) if call else None


def _query(node: Node) -> Node:
    """The whole expression that builds a string, from its first token."""
    building = ("string", "concatenated_string", "binary_operator", "attribute", "call", "parenthesized_expression")
    while node.parent and node.parent.type in building:
        node = node.parent
    return node


def _origins(source: Source, expression: Node, function: Node | None, makes_safe: re.Pattern[str]) -> list[Node]:
    """The variable values that an expression is made of, followed back through the function's own assignments."""
    assigned = source.once(_assignments_by_function)(function)
    given = parameters(function) if function else set()
    origins, pending, followed = [], [expression], set()
    while pending:
        node = pending.pop()
        name = text(node)
        if node.type == "call":
            if not makes_safe.fullmatch(chain(node)[-1]):
                is_formatting = chain(node)[0] == "" or chain(node) == ["str"]
                origins += [] if is_formatting else [node]
                pending += parts(field(node, "arguments")) + parts(field(node, "function"))[:1]
        elif node.type == "keyword_argument":
            pending += parts(node)[1:]
        elif node.type == "identifier" and name in assigned and assigned[name][0][0] < expression.start_byte:
            origins += [node] if name in given else []
            if name not in followed:
                pending += [value for start, value in assigned[name] if start < expression.start_byte]
            followed.add(name)
        elif node.type in ("identifier", "attribute"):
            is_constant = name.isupper() and name not in given and name not in source.once(_filled_from_outside)
            origins += [] if is_constant else [node]
        else:
            pending += parts(node)
    return origins


def _assignments_by_function(source: Source) -> Callable[[Node | None], dict[str, list[tuple[int, Node]]]]:
    """For each name that a function assigns, where and what. A long function can have thousands of faults."""

    @cache
    def assignments(function: Node | None) -> dict[str, list[tuple[int, Node]]]:
        assigned: dict[str, list[tuple[int, Node]]] = {}
        for assignment in find(function, "assignment", "augmented_assignment"):
            if value := field(assignment, "right"):
                assigned.setdefault(text(field(assignment, "left")), []).append((assignment.start_byte, value))
        return assigned

    return assignments
