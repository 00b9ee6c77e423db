"""Where functions are defined and called, in any language that has a parser."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from reviews.reviewers.builtin.syntax import (
    ANONYMOUS_FUNCTIONS,
    FUNCTIONS,
    ancestors,
    field,
    first_line,
    last_line,
    text,
)

_TYPES = {"class_definition", "class_declaration", "record_declaration", "interface_declaration", "type_spec"}
# What gives an anonymous function its name, by the field that holds the name.
_NAMERS = {
    "variable_declarator": "name",
    "pair": "key",
    "public_field_definition": "name",
    "field_definition": "property",
    "assignment_expression": "left",
}
_CALLEES = {
    "call": "function",
    "call_expression": "function",
    "new_expression": "constructor",
    "method_invocation": "name",
    "object_creation_expression": "type",
    "jsx_opening_element": "name",
    "jsx_self_closing_element": "name",
}
_LAST_NAMES = {"attribute": "attribute", "member_expression": "property", "selector_expression": "field"}
_CONSTRUCTORS = {"__init__", "__new__", "__post_init__", "constructor"}
_NAME = re.compile(rb"[A-Za-z_$][\w$]*")


class Use(NamedTuple):
    name: str
    line: int
    node: Node  # the call, or the whole definition
    is_call: bool
    is_method: bool = False  # called on something, or defined in a class


def uses(root: Node, names: Collection[str] | None = None, lines: Collection[int] | None = None) -> Iterator[Use]:
    """The calls and definitions of these names, or on these lines. Only their own nodes are visited."""
    wanted = None if names is None else {name.encode() for name in names}
    source = root.text or b""
    aliases = _aliases(source, wanted or set())
    for word in _NAME.finditer(source):
        if wanted is not None and word[0] not in wanted and word[0] not in aliases:
            continue
        node = root.descendant_for_byte_range(root.start_byte + word.start(), root.start_byte + word.end())
        if node and node.type.endswith("identifier") and (lines is None or first_line(node) in lines):
            name = aliases.get(word[0], word[0]).decode()
            if use := _call(name, node) or (word[0] not in aliases and _definition(name, node)):
                yield use


def changed_functions(root: Node, lines: Collection[int]) -> Iterator[Use]:
    """Those that hold one of the lines, and that other code can call. A constructor is called by its class's name."""
    for use in uses(root):
        if use.is_call or use.node.type in _TYPES or any(_is_function(above) for above in ancestors(use.node)):
            continue
        whole = use.node.parent if use.node.parent and use.node.parent.type == "decorated_definition" else use.node
        if any(line in lines for line in range(first_line(whole), last_line(whole) + 1)):
            owner = next((above for above in ancestors(use.node) if above.type in _TYPES), None)
            is_constructor = owner and (use.name in _CONSTRUCTORS or use.node.type == "constructor_declaration")
            yield use._replace(name=text(field(owner, "name")), is_method=False) if is_constructor else use


def function_around(node: Node) -> Node | None:
    return next((above for above in ancestors(node) if _is_function(above)), None)


def _aliases(source: bytes, names: set[bytes]) -> dict[bytes, bytes]:
    pairs = re.findall(rb"\b(\w+) +as +(\w+)", source) if names and b" as " in source else []
    return {alias: name for name, alias in pairs if name in names and alias not in names}


def _is_function(node: Node) -> bool:
    return node.type in FUNCTIONS or (node.type in _NAMERS and _holds_function(node))


def _holds_function(node: Node) -> bool:
    value = field(node, "value") or field(node, "right")
    return value is not None and value.type in ANONYMOUS_FUNCTIONS


def _whole_name(node: Node) -> Node:
    """`a.b.c` for its `c`."""
    parent = node.parent
    is_last = parent and (field(parent, _LAST_NAMES.get(parent.type, "")) == node or parent.type == "generic_type")
    return parent if parent and is_last else node


def _call(name: str, node: Node) -> Use | None:
    callee = _whole_name(node)
    call = callee.parent
    if not call or not (call.type == "decorator" or field(call, _CALLEES.get(call.type, "")) == callee):
        return None
    return Use(name, first_line(node), call, True, callee != node or field(call, "object") is not None)


def _definition(name: str, node: Node) -> Use | None:
    named = _whole_name(node)
    holder = named.parent
    if not holder or field(holder, _NAMERS.get(holder.type, "name")) != named:
        return None
    if not (_is_function(holder) or holder.type in _TYPES):
        return None
    in_class = holder.type.startswith("method") or any(above.type in _TYPES for above in ancestors(holder))
    return Use(name, first_line(node), holder, False, in_class)
