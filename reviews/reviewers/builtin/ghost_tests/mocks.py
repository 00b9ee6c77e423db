"""Whether a test runs nothing but its own mocks."""

import re
from collections.abc import Callable

from tree_sitter import Node

from reviews.reviewers.builtin.ghost_tests.cases import Check, is_constant
from reviews.reviewers.builtin.syntax import CALLS, arguments, chain, contains, field, find, parts, text, unwrap

_MAKES_MOCK = re.compile(r"(Async|Magic|NonCallable)?Mock|create_autospec|(jest|vi|sinon|mock)\.(fn|stub|spy|fake)\b.*")
_PATCHES = re.compile(r"(\w+\.)*patch(\.object)?")
_NEUTRAL = {"len", "str", "int", "list", "dict", "set", "sorted", "isinstance", "call", "ANY", "expect", "assert"}
_BINDINGS = {"assignment": ("left", "right"), "variable_declarator": ("name", "value")}


def only_mocks(function: Node, checks: list[Check], is_check: Callable[[Node], bool], patches: list[Node]) -> bool:
    """`patches` are the test's decorators, which may replace the very function that it then calls."""
    body = field(function, "body")
    calls = find(body, *CALLS, "new_expression")
    patched = {name for call in [*calls, *patches] if (name := _patched_name(call))}
    mocks = {text(part) for part in parts(field(function, "parameters")) if patched and "mock" in text(part).lower()}
    constants: set[str] = set()

    def is_mocked(node: Node) -> bool:
        names = chain(node)
        return _makes_mock(node) or names[0] in mocks or (unwrap(node).type in CALLS and tuple(names[-2:]) in patched)

    for binding in find(body, *_BINDINGS, "as_pattern"):
        if binding.type == "as_pattern":
            target, value = field(binding, "alias"), next(iter(parts(binding)), None)
        else:
            target, value = (field(binding, side) for side in _BINDINGS[binding.type])
        if value and (is_mocked(value) or _is_object_of_mocks(value)):
            mocks.add(text(target))
        elif value and is_constant(value):
            constants.add(text(target))

    others = [call for call in calls if not is_check(call) and not _makes_mock(call) and chain(call)[0] not in _NEUTRAL]
    if not checks or not (mocks or patched) or not all(map(is_mocked, others)):
        return False
    # A property, an operator or an import can run real code without a call.
    allowed = mocks | constants | _NEUTRAL | {"self"}
    for check in checks:
        names = [name for name in find(check.node, "identifier") if _is_variable(name)]
        if any(text(name) not in allowed and not any(contains(call, name) for call in others) for name in names):
            return False
    if any(chain(node)[0] == "self" and not chain(node)[1].startswith("assert") for node in find(body, "attribute")):
        return False
    return any(not chain(call)[-1].startswith("mock") for call in others) or "return_value" in text(checks[0].node)


def _makes_mock(node: Node) -> bool:
    node = unwrap(node)
    name = ".".join(chain(node))
    if node.type not in CALLS or re.search(r"\b(wraps|side_effect)\s*=", text(node)):
        return False
    return bool(_MAKES_MOCK.fullmatch(name) or _MAKES_MOCK.fullmatch(chain(node)[-1]) or _PATCHES.fullmatch(name))


def _is_object_of_mocks(node: Node) -> bool:
    values = [field(pair, "value") for pair in parts(node)] if node.type == "object" else []
    return bool(values) and all(value and (_makes_mock(value) or is_constant(value)) for value in values)


def _patched_name(call: Node) -> tuple[str, ...]:
    """The owner and the name. A name that the test file imported for itself is not touched by a patch."""
    given = arguments(call)
    if not given or not _makes_mock(call) or not _PATCHES.fullmatch(".".join(chain(call))):
        return ()
    target = ".".join(text(part).strip("\"'") for part in given[: 2 if chain(call)[-1] == "object" else 1])
    return tuple(target.split(".")[-2:])


def _is_variable(name: Node) -> bool:
    return name not in (field(name.parent, "attribute"), field(name.parent, "name"))
