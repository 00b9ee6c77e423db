"""Names that a file uses and never declares. Scopes are not followed, so a name that is declared anywhere is sound."""

from tree_sitter import Node

from reviews.reviewers.builtin.common.checks import Code
from reviews.reviewers.builtin.syntax import field, text

# Where a name is certainly read: anywhere in these nodes, or in this field of them.
_READ_IN = {
    *("arguments", "argument_list", "binary_expression", "return_statement", "template_substitution", "array"),
    *("unary_expression", "ternary_expression", "await_expression", "parenthesized_expression", "spread_element"),
    *("subscript_expression", "index_expression", "array_access", "throw_statement", "if_statement", "jsx_expression"),
}
_READ_AS = {
    "call_expression": "function",
    "new_expression": "constructor",
    "member_expression": "object",
    "selector_expression": "operand",
    "method_invocation": "object",
    "field_access": "object",
    "variable_declarator": "value",
    "pair": "value",
    "for_in_statement": "right",
    "range_clause": "right",
    "enhanced_for_statement": "value",
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), "right"),
    **dict.fromkeys(("short_var_declaration", "assignment_statement"), "right"),
}
_OTHER_NAMES = ("shorthand_property_identifier_pattern", "type_identifier", "package_identifier")


def _is_read(name: Node) -> bool:
    name = name.parent if name.parent and name.parent.type == "expression_list" else name
    parent = name.parent
    return bool(parent and (parent.type in _READ_IN or field(parent, _READ_AS.get(parent.type, "none")) == name))


def only_read(code: Code) -> dict[str, Node]:
    """Each such name, with its first use."""
    read: dict[str, Node] = {}
    declared = {text(name) for name in code.all(*_OTHER_NAMES)}
    for name in code.all("identifier"):
        if _is_read(name):
            read.setdefault(text(name), name)
        else:
            declared.add(text(name))
    return {} if code.root.has_error else {name: use for name, use in read.items() if name not in declared}


def named_elsewhere(code: Code, name: str, *globs: str) -> bool:
    return bool(code.change.files_naming([name], *globs) - {code.source.path})
