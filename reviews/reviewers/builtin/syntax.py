"""Syntax trees. Tree-sitter reads newer Python than the interpreter that runs the ledger may know."""

from collections.abc import Container, Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from reviews.rules.changes.languages import Language

_WRAPPERS = {"parenthesized_expression", "await", "await_expression", "as_expression", "non_null_expression"}
_STEPS = {"attribute": "object", "member_expression": "object", "subscript": "value", "subscript_expression": "object"}
CALLS = {"call", "call_expression"}


@cache
def _grammar(parser: str) -> Grammar:
    module, function = parser.split(".")
    return Grammar(getattr(import_module(module), function)())


def parse(code: str, language: Language) -> Node:
    return Parser(_grammar(language.parser)).parse(code.encode()).root_node


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def compact(node: Node | None) -> str:
    return "".join(text(node).split())


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def walk(root: Node | None, skip: Container[str] = ()) -> Iterator[Node]:
    """Named nodes in source order. Those of a type in `skip` are given, but not entered."""
    stack = [root] if root else []
    while stack:
        node = stack.pop()
        yield node
        if node is root or node.type not in skip:
            stack.extend(reversed(node.named_children))


def find(root: Node | None, *types: str) -> list[Node]:
    return [node for node in walk(root) if node.type in types]


def ancestors(node: Node, within: Node | None = None) -> Iterator[Node]:
    parent = node.parent
    while parent and parent != within:
        yield parent
        parent = parent.parent


def enclosing(node: Node, *types: str) -> Node | None:
    return next((parent for parent in ancestors(node) if parent.type in types), None)


def contains(outer: Node | None, inner: Node) -> bool:
    return bool(outer and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte)


def unwrap(node: Node) -> Node:
    while node.type in _WRAPPERS and parts(node):
        node = parts(node)[0]
    return node


def chain(node: Node | None) -> list[str]:
    """The names along `a.b(x).c[0]`: a, b and c. The first is empty where it starts with something else."""
    names = []
    while node:
        node = unwrap(node)
        if node.type in CALLS:
            node = field(node, "function")
        elif node.type in _STEPS:
            if name := field(node, "attribute") or field(node, "property"):
                names.append(text(name))
            node = field(node, _STEPS[node.type])
        else:
            break
    return [text(node) if node and node.type in ("identifier", "this") else "", *reversed(names)]


def arguments(call: Node) -> list[Node]:
    """The positional ones."""
    given = field(call, "arguments")
    if given and given.type not in ("argument_list", "arguments"):
        return [given]
    return [part for part in parts(given) if part.type != "keyword_argument"]


def decorators(definition: Node) -> list[Node]:
    """Of a Python function or class."""
    parent = definition.parent
    if not parent or parent.type != "decorated_definition":
        return []
    return [parts(part)[0] for part in parts(parent) if part.type == "decorator" and parts(part)]


def parameters(function: Node) -> set[str]:
    """Of a Python function."""
    return {text(name) for part in parts(field(function, "parameters")) for name in find(part, "identifier")[:1]}
