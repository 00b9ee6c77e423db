"""Mistakes in Go that need no types to be seen."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from reviews.reviewers.builtin.common.checks import Check, Code, Fault, Written
from reviews.reviewers.builtin.common.formats import Formats
from reviews.reviewers.builtin.common.names import only_read
from reviews.reviewers.builtin.common.slips import SLIPS
from reviews.reviewers.builtin.syntax import (
    ANY_FUNCTION,
    ancestors,
    callee,
    chain,
    compact,
    enclosing,
    field,
    find,
    names_in,
    next_statement,
    parts,
    statements,
    text,
)

_BUILT_IN = re.compile(
    r"_|C|any|append|bool|byte|cap|clear|close|comparable|complex\d*|copy|delete|error|float\d+|imag|u?int\d*|iota|len"
    r"|make|max|min|new|panic|print(ln)?|real|recover|rune|string|uintptr"
)
_ASSIGNMENTS = ("short_var_declaration", "assignment_statement")
_GIVES_A_HANDLE = r"os\.(Open|Create|OpenFile)|http\.(Get|Post|NewRequest\w*)|sql\.Open|net\.(Dial|Listen)|url\.Parse"
_STANDARD = (
    r"archive|bufio|bytes|context|crypto|database|encoding|errors|fmt|io|log|maps|math|net|os|path|reflect|regexp"
    r"|runtime|slices|sort|strconv|strings|sync|testing|time|unicode"
)


def _imports(code: Code) -> dict[str, Node]:
    """By the name that each has, where that is certain."""
    named = {}
    for spec in code.all("import_spec"):
        path = text(field(spec, "path"))[1:-1]
        if name := text(field(spec, "name")):
            named[name] = spec
        elif re.fullmatch(rf"({_STANDARD})(/[a-z]+\d*)*", path) and not re.search(r"/v\d", path):
            named[path.rpartition("/")[2]] = spec
    return named


def _undefined_names(code: Code) -> Iterator[Fault]:
    imported = " ".join(text(spec).lower().replace("-", "") for spec in code.all("import_spec"))
    unknown = {name: use for name, use in only_read(code).items() if not _BUILT_IN.fullmatch(name)}
    if "." in _imports(code):
        return
    paths = [path for path in code.change.paths if path.endswith(".go") and path != code.source.path]
    beside = [path for path in paths if posixpath.dirname(path) == posixpath.dirname(code.source.path)]
    package = "\n".join(one.text for one in code.change.read(code.change.head, beside).values()) if unknown else ""
    # At the top of a file, or first on a line of a group of constants or variables.
    declared = re.findall(r"(?m)^(?:(?:func|var|const|type) |\t)((?:\w+, )*\w+)(?![\w.])", package)
    known = {name for names in declared for name in names.split(", ")}
    for name, use in unknown.items():
        # A package need not be named as its path ends.
        may_be_package = field(use.parent, "operand") == use and (
            name in imported or (not re.fullmatch(_STANDARD, name) and _has_unexplained_import(code))
        )
        if name not in known and not may_be_package and "go:generate" not in package + code.source.text:
            yield Fault("undefined-name", use, name)


def _has_unexplained_import(code: Code) -> bool:
    used = {text(name) for name in code.all("identifier", "package_identifier")}
    paths = [text(field(spec, "path")) for spec in code.all("import_spec") if not field(spec, "name")]
    return any(not used & set(re.findall(r"\w+", path)[-2:]) for path in paths)


def _unused(code: Code) -> Iterator[Fault]:
    """The compiler refuses these."""
    if code.root.has_error:
        return
    used = Counter(text(name) for name in code.all("identifier", "package_identifier"))
    for name, spec in _imports(code).items():
        if name not in ("_", ".") and used[name] == bool(field(spec, "name")):
            yield Fault("unused-name", spec, name)
    for function in code.all("function_declaration", "method_declaration"):
        within = Counter(text(name) for name in find(function, "identifier"))
        for declaration in find(function, "short_var_declaration"):
            names = [text(name) for name in parts(field(declaration, "left"))]
            yield from (Fault("unused-name", declaration, name) for name in names if name != "_" and within[name] == 1)


def _errors(code: Code) -> Iterator[Fault]:
    for node in code.all(*_ASSIGNMENTS):
        targets, values = [text(one) for one in parts(field(node, "left"))], parts(field(node, "right"))
        after = next_statement(node) if node.parent and node.parent.type == "statement_list" else None
        if len(values) != 1 or values[0].type != "call_expression":
            continue
        called = callee(values[0])
        if len(targets) == 2 and targets[1] == "_" and targets[0] != "_":
            if re.fullmatch(_GIVES_A_HANDLE, called):
                yield Fault("ignored-error", node, called)
            elif re.fullmatch(r"context\.With(Cancel|Timeout|Deadline)", called):
                yield Fault("lost-cancel", node, called)
        if targets[-1] != "err" or not after:
            continue
        overwrites = after.type in _ASSIGNMENTS and "err" in names_in(field(after, "left"))
        if overwrites and "err" not in names_in(field(after, "right")):
            yield Fault("ignored-error", node, called)
        if compact(after) == f"defer{targets[0]}.Body.Close()":
            yield Fault("used-before-check", after, targets[0])
    for node in code.all("if_statement"):
        if compact(field(node, "condition")) == "err!=nil" and compact(field(node, "consequence")) == "{}":
            yield Fault("ignored-error", node, "this call")
        elif compact(node).endswith("err!=nil{returnnil}") and text(field(_function(node), "result")) == "error":
            yield Fault("error-becomes-nil", node)


def _function(node: Node) -> Node | None:
    return enclosing(node, *ANY_FUNCTION)


def _nil_maps(code: Code) -> Iterator[Fault]:
    for spec in code.all("var_spec"):
        kind, name, function = field(spec, "type"), text(field(spec, "name")), _function(spec)
        if not (function and kind and kind.type == "map_type") or field(spec, "value"):
            continue
        changes = find(function, *_ASSIGNMENTS, "inc_statement")
        targets = [(one, text(target)) for one in changes for target in parts(field(one, "left") or one)]
        if not re.search(rf"&{name}\b", text(function)) and all(target != name for _, target in targets):
            yield from [Fault("nil-map", one, name) for one, target in targets if target.startswith(f"{name}[")][:1]


def _concurrency(code: Code) -> Iterator[Fault]:
    for node in code.all("parameter_declaration"):
        if re.fullmatch(r"sync\.((RW)?Mutex|WaitGroup)", text(field(node, "type"))):
            yield Fault("copied-lock", node, text(field(node, "type")))
    for node in code.all("go_statement"):
        first = statements(field(field(parts(node)[0], "function"), "body"))[:1]
        if first and re.fullmatch(r"(?i)\w*(wg|group)\.Add\(1\)", compact(first[0])):
            yield Fault("add-in-goroutine", first[0])
    for node in code.all("defer_statement"):
        before = compact(node.prev_named_sibling)
        if chain(parts(node)[0])[-1] in ("Lock", "RLock") and compact(node) == f"defer{before}":
            yield Fault("deferred-lock", node)
        elif any(one.type == "for_statement" for one in ancestors(node, within=_function(node))):
            yield Fault("defer-in-loop", node)


CHECKS: tuple[Check, ...] = (
    *SLIPS,
    _undefined_names,
    _unused,
    _errors,
    _nil_maps,
    _concurrency,
    Formats(r"fmt\.(S|F)?[pP]rintf|fmt\.Errorf|log\.(Print|Fatal|Panic)f|t\.(Error|Fatal|Log)f"),
    Written("error-not-thrown", "expression_statement", r"(?P<subject>errors\.New|fmt\.Errorf)\([^()]*\)$"),
    Written(
        "result-dropped",
        "expression_statement",
        r"(?P<subject>strings\.(To\w+|Trim\w*|Replace\w*)|fmt\.Sprint\w*|append)\([^()]*\)$",
    ),
    Written("date-pattern", "call_expression", r"[\w.()]+\.(Format|Parse)\(\"(?P<subject>(?i:yyyy))"),
)
