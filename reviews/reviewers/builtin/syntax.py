"""Syntax trees. Tree-sitter reads newer Python than the interpreter that runs the ledger may know."""

from collections.abc import Container, Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from reviews.rules.changes.languages import Language

_WRAPPERS = {"parenthesized_expression", "await", "await_expression", "as_expression", "non_null_expression"}
_STEPS = {
    **dict.fromkeys(("attribute", "member_expression", "subscript_expression", "field_access"), "object"),
    **dict.fromkeys(("selector_expression", "index_expression"), "operand"),
    "subscript": "value",
    "array_access": "array",
}
_COMMENTS = {"comment", "line_comment", "block_comment"}
CALLS = {"call", "call_expression", "method_invocation"}
CREATIONS = {"new_expression", "object_creation_expression"}
MEMBERS = {"member_expression", "selector_expression", "field_access"}
FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration"),
    *("method_definition", "method_declaration", "constructor_declaration"),
}
ANONYMOUS_FUNCTIONS = {"arrow_function", "function_expression", "generator_function"}
ANY_FUNCTION = {*FUNCTIONS, *ANONYMOUS_FUNCTIONS, "func_literal", "lambda_expression"}
STRINGS = {"string", "template_string", "string_literal", "interpreted_string_literal", "raw_string_literal"}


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
    return [child for child in node.named_children if child.type not in _COMMENTS] if node else []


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
        if node.type == "method_invocation":
            names += [text(field(node, "name"))] if field(node, "object") else []
            node = field(node, "object") or field(node, "name")
        elif node.type in CALLS:
            node = field(node, "function")
        elif node.type in _STEPS:
            if name := field(node, "attribute") or field(node, "property") or field(node, "field"):
                names.append(text(name))
            node = field(node, _STEPS[node.type])
        else:
            break
    return [text(node) if node and node.type in ("identifier", "this") else "", *reversed(names)]


def callee(call: Node) -> str:
    """As `a.b.c`, or `new C`."""
    if call.type in CREATIONS:
        return "new " + compact(field(call, "constructor") or field(call, "type")).partition("<")[0].rpartition(".")[2]
    return ".".join(chain(call))


def operator(node: Node | None) -> str:
    return text(field(node, "operator"))


def statements(block: Node | None) -> list[Node]:
    """Of a block, or the one statement that stands in a block's place."""
    if block and block.type not in ("block", "statement_block", "statement_list", "constructor_body"):
        return [block]
    return [one for part in parts(block) for one in (parts(part) if part.type == "statement_list" else [part])]


def next_statement(node: Node) -> Node | None:
    following = node.next_named_sibling
    while following and following.type in _COMMENTS:
        following = following.next_named_sibling
    return following


def names_in(node: Node | None) -> set[str]:
    return {text(name) for name in find(node, "identifier", "shorthand_property_identifier_pattern")}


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
