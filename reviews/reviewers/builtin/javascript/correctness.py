"""Mistakes in JavaScript and TypeScript that need no types to be seen."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from reviews.reviewers.builtin.common.checks import Check, Code, Fault, Written
from reviews.reviewers.builtin.common.names import named_elsewhere, only_read
from reviews.reviewers.builtin.common.slips import SLIPS, is_plain
from reviews.reviewers.builtin.syntax import (
    ANY_FUNCTION,
    ancestors,
    contains,
    enclosing,
    field,
    names_in,
    operator,
    parts,
    text,
)

_TYPES = {"undefined", "object", "boolean", "number", "string", "function", "symbol", "bigint", "unknown"}
# Those of the language, of browsers, of Node and of test runners. A name with a capital is taken for one too.
_GLOBALS = re.compile(
    r"[A-Z$_].*|arguments|undefined|global(This)?|window|self|document|navigator|location|history|screen|top|parent"
    r"|console|process|require|module|exports|define|eval|fetch|crypto|performance|caches|scheduler|chrome|browser"
    r"|(set|clear)(Timeout|Interval|Immediate)|(request|cancel)(AnimationFrame|IdleCallback)|queueMicrotask|is(NaN|Finite)"
    r"|parse(Int|Float)|(en|de)codeURI(Component)?|(un)?escape|atob|btoa|structuredClone|reportError|alert|confirm|prompt"
    r"|(local|session)Storage|indexedDB|cookieStore|customElements|get(ComputedStyle|Selection)|matchMedia|postMessage"
    r"|(add|remove)EventListener|dispatchEvent|importScripts|createImageBitmap|open|close|print|name|event|origin|gc"
    r"|(inner|outer)(Width|Height)|scroll\w*|devicePixelRatio|visualViewport|speechSynthesis|trustedTypes|clients"
    r"|[fx]?(describe|it)|test|suite|context|specify|expect|assert|(before|after)(Each|All)?|jest|jasmine|vi|cy|spyOn|fail"
)


def _undefined_names(code: Code) -> Iterator[Fault]:
    """A name that other files know may be a global of the project's own, unless this file used to declare it."""
    source = code.source
    for name, use in only_read(code).items():
        if _GLOBALS.fullmatch(name) or re.search(rf"\btypeof {name}\b|/\*\s*globals?\b|\bwith ?\(", source.text):
            continue
        declaration = rf"(?m)^\s*(import|const|let|var|(async )?function)\b[^=(;]*\b{name}\b"
        was_declared = source.before and re.search(declaration, source.before.text)
        if was_declared or not named_elsewhere(code, name):
            yield Fault("undefined-name", use, name)


def _comparisons(code: Code) -> Iterator[Fault]:
    for node in code.all("binary_expression"):
        left, right = field(node, "left"), field(node, "right")
        if not (left and right):
            continue
        if operator(node) in ("in", "instanceof") and operator(left) == "!":
            yield Fault("negated-operand", node, operator(node))
        if operator(node) not in ("==", "===", "!=", "!=="):
            continue
        if "NaN" in (text(left), text(right)) or {left.type, right.type} & {"array", "object"}:
            yield Fault("never-equal", node, text(node))
        if operator(left) == "typeof" and right.type == "string" and text(right)[1:-1] not in _TYPES:
            yield Fault("never-equal", node, text(node))


def _repeats(code: Code) -> Iterator[Fault]:
    for node in code.all("object", "switch_body"):
        seen = set()
        for part in parts(node):
            key = field(part, "key" if part.type == "pair" else "value")
            name = text(key).strip("\"'") if part.type == "pair" else text(key)
            if key and is_plain(key) and name in seen:
                yield Fault("repeated-key", part, text(key))
            seen.add(name)


def _assigned_constants(code: Code) -> Iterator[Fault]:
    constants = {
        text(field(one, "name")): declaration.parent
        for declaration in code.all("lexical_declaration")
        if text(field(declaration, "kind")) == "const"
        for one in parts(declaration)
    }
    declared = _declared(code)
    for node in code.all("assignment_expression", "augmented_assignment_expression", "update_expression"):
        name = text(field(node, "left") or field(node, "argument"))
        if declared[name] == 1 and contains(constants.get(name), node):
            yield Fault("assigned-constant", node, name)


def _declared(code: Code) -> Counter[str]:
    places = [field(one, "name") for one in code.all("variable_declarator", "function_declaration")]
    places += [field(one, "parameter") for one in code.all("arrow_function", "catch_clause")]
    places += [field(one, "left") for one in code.all("for_in_statement")]
    return Counter(name for place in (*places, *code.all("formal_parameters")) for name in names_in(place))


def _is_async(function: Node | None) -> bool:
    return bool(function and function.type in ANY_FUNCTION and any(part.type == "async" for part in function.children))


def _promises(code: Code) -> Iterator[Fault]:
    for node in code.all("await_expression"):
        function = enclosing(node, *ANY_FUNCTION)
        if function and not _is_async(function) and not any(one.type == "ERROR" for one in ancestors(node)):
            yield Fault("await-outside-async", node)
    declared = _declared(code)
    definitions = code.all("function_declaration", "variable_declarator")
    slow = {text(field(one, "name")) for one in definitions if _is_async(field(one, "value") or one)}
    for node in code.all("if_statement", "while_statement", "ternary_expression"):
        test = field(node, "condition")
        while test and (test.type == "parenthesized_expression" or operator(test) == "!"):
            test = parts(test)[0]
        name = text(field(test, "function"))
        if test and name in slow and declared[name] == 1:
            yield Fault("missing-await", test, name)


CHECKS: tuple[Check, ...] = (
    *SLIPS,
    _undefined_names,
    _comparisons,
    _repeats,
    _assigned_constants,
    _promises,
    Written("debugger", "debugger_statement", ""),
    Written("error-not-thrown", "expression_statement", r"new(?P<subject>\w*Error)\([^()]*\);?$"),
    Written(
        "result-dropped",
        "expression_statement",
        r"[\w.]+\.(?P<subject>trim(Start|End)?|to(Lower|Upper)Case|pad(Start|End)|toSorted|toFixed)\([^()]*\);?$",
    ),
    Written("async-for-each", "call_expression", r"[\w.]+\.forEach\(async"),
)
