"""Reading Java tests: JUnit 3 to 5 and TestNG, with AssertJ, Truth, Hamcrest and Mockito."""

import re

from tree_sitter import Node

from reviews.reviewers.builtin.ghost_tests.cases import CHECKING_NAME, Case, Check, Skip, same_value
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import ancestors, arguments, chain, contains, field, find, parts, text

_MARKS_A_TEST = {"Test", "ParameterizedTest", "RepeatedTest", "TestTemplate"}
_ASSERTS = re.compile(r"assert\w*|fail|verify\w*|expect\w*|andExpect|then")
_CATCHES_FAILURES = re.compile(r"\b(AssertionError|AssertionFailedError|Throwable|Error)\b")


def cases(source: Source) -> list[Case]:
    found = []
    for node in find(source.tree, "class_declaration", "method_declaration"):
        name, marks, is_group = text(field(node, "name")), _annotations(node), node.type == "class_declaration"
        is_junit_3 = name.startswith("test") and "extends TestCase" in source.text
        if is_group or _MARKS_A_TEST & marks.keys() or is_junit_3:
            groups = tuple(text(field(one, "name")) for one in ancestors(node) if one.type == "class_declaration")
            case = Case(name, groups, node, field(node, "body"), is_group=is_group, skip=_skip(marks))
            if not is_group:
                _read_body(case, marks)
            found.append(case)
    return found


def _annotations(node: Node) -> dict[str, Node]:
    marks = [mark for part in parts(node) if part.type == "modifiers" for mark in parts(part)]
    return {text(field(mark, "name")).rpartition(".")[2]: mark for mark in marks}


def _skip(marks: dict[str, Node]) -> Skip | None:
    for name, mark in marks.items():
        if name in ("Disabled", "Ignore") or re.search(r"\benabled\s*=\s*false", text(mark)):
            return Skip(mark)
    return next((Skip(mark, conditional=True) for name, mark in marks.items() if re.match("(En|Dis)abled", name)), None)


def _read_body(case: Case, marks: dict[str, Node]) -> None:
    calls = [call for call in find(case.body, "method_invocation") if field(call.parent, "object") != call]
    for call in calls:
        names = chain(call)
        if any(map(_ASSERTS.fullmatch, names)):
            case.checks.append(Check(call, _vacuous(call), _is_swallowed(call, case.node)))
        else:
            # A method of the test class, or one that it inherits, may assert.
            case.delegates |= len(names) == 1 or any(map(CHECKING_NAME.search, names))
    expects = "expected" in text(marks.get("Test")) or "Timeout" in marks
    case.delegates |= expects or bool(find(case.body, "assert_statement", "throw_statement"))
    case.runs_code = bool(calls or find(case.body, "object_creation_expression"))


def _vacuous(call: Node) -> str:
    name, given, subject = chain(call)[-1], arguments(call), field(call, "object")
    if name == "assertThat" and len(given) == 1 and call.parent and call.parent.type == "expression_statement":
        return "`assertThat` is followed by no check"
    if subject and text(field(subject, "name")) == "assertThat":
        given = [*arguments(subject), *given]
    if name in ("assertEquals", "assertSame", "isEqualTo", "isSameAs") and len(given) == 2:
        return same_value(given[0], given[1])
    expected = {"True": "true", "False": "false", "Null": "null"}.get(re.sub("^(assert|is)", "", name))
    return "it asserts a constant" if any(text(one) == expected for one in given) else ""


def _is_swallowed(call: Node, method: Node) -> bool:
    for attempt in ancestors(call, within=method):
        handlers = [part for part in parts(attempt) if part.type == "catch_clause"]
        for handler in handlers if contains(field(attempt, "body"), call) else ():
            if _CATCHES_FAILURES.search(text(parts(handler)[0])) and "expected" not in text(handler).lower():
                body = parts(field(handler, "body"))
                return all(re.match(r"\w+\.printStackTrace|System\.|(?i:log)", text(one)) for one in body)
    return False
