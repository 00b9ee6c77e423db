"""What is said about each kind of ghost test."""

from reviews.reviewers.builtin.ghost_tests.cases import Case
from reviews.reviewers.builtin.source import Source
from reviews.rules.record.report import Observation
from reviews.rules.text import shorten
from reviews.rules.vocabulary import Severity

_WORDING = {
    "no-assertion": (
        "{name} has no assertion",
        "It passes whatever the code returns, as long as nothing raises an error.",
        "Assert on the result or its effect.",
    ),
    "cannot-fail": (
        "An assertion in {name} cannot fail",
        "It holds whatever the code does: {reason}.",
        "Compare what the code produced with a value that is written in the test.",
    ),
    "only-mock-checked": (
        "{name} checks only its own mock",
        "It calls a mock and asserts on that, so none of the real code runs.",
        "Call the real code, and mock only what that code depends on.",
    ),
    "swallowed-assertion": (
        "A failing assertion in {name} is swallowed",
        "The handler around it catches the failure, and the test goes on to pass.",
        "Move the assertion out of the handler's reach, or raise the error again.",
    ),
    "newly-skipped": (
        "{name} is newly skipped",
        "What it covers can now break without the suite failing.",
        "Make it pass, or remove it and say why.",
    ),
    "conditionally-skipped": (
        "{name} is now skipped under a condition",
        "It used to run everywhere.",
        "Make sure that it still runs somewhere in CI.",
    ),
    "focused-test": (
        "{name} is focused, which skips the other tests",
        "While one test is focused, the others in its file do not run.",
        "Remove the focus.",
    ),
}


def observe(source: Source, case: Case, rule: str, line: int, severity: Severity, reason: str = "") -> Observation:
    name = f"`{shorten(case.name, 100)}`"
    title, detail, fix = (wording.format(name=name, reason=reason) for wording in _WORDING[rule])
    return source.observe(rule, line, severity, title, detail=detail, fix=fix, category="tests")
