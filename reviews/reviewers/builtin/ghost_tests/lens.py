"""Tests that stay green whatever the code does."""

from collections.abc import Iterator

from reviews.reviewers.builtin.baseline import against_base, quoted_code
from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.ghost_tests.cases import CHECKING_NAME, Case, with_earlier
from reviews.reviewers.builtin.ghost_tests.wording import observe
from reviews.reviewers.builtin.go import test_cases as go
from reviews.reviewers.builtin.java import test_cases as java
from reviews.reviewers.builtin.javascript import test_cases as javascript
from reviews.reviewers.builtin.python import test_cases as python
from reviews.reviewers.builtin.source import Source, parsed_language
from reviews.reviewers.builtin.syntax import first_line
from reviews.rules.changes.files import FileKind
from reviews.rules.changes.languages import GO, JAVA, PYTHON, SCRIPTS
from reviews.rules.record.report import Observation
from reviews.rules.text import listed
from reviews.rules.vocabulary import Severity

# These point at one assertion. The other rules are about a test as a whole, whatever its first line says.
_ABOUT_A_CHECK = ("cannot-fail", "swallowed-assertion")


def analyse(change: Change) -> Analysis:
    result = Analysis(
        [], {file.path for file in change.gone if file.kind is FileKind.TEST and parsed_language(file.path)}
    )
    unparsed = []
    for source in change.sources:
        change.keep_going()
        if not source.is_test or source.language not in (PYTHON, GO, JAVA, *SCRIPTS):
            continue
        if source.tree.has_error:
            unparsed.append(source.path)
            continue
        cases = _cases(change, source)
        # Other code beside the tests is for the other lenses to read.
        if cases or source.language == PYTHON:
            result.read.add(source.path)
        if not source.is_test_data:
            old = _cases(change, source.before) if source.before else []
            for case, was in with_earlier(cases, old):
                before = list(_faults(source.before, was)) if source.before and was else []
                result.observations += against_base(source, list(_faults(source, case, was)), before, _identity)
                result.observations += _newly_skipped(source, case, was)
    if unparsed:
        result.remarks.append(f"Could not be parsed: {listed(unparsed)}.")
    return result


def _cases(change: Change, source: Source) -> list[Case]:
    if source.language == PYTHON:
        return python.cases(change, source)
    return (
        go.cases(source)
        if source.language == GO
        else java.cases(source)
        if source.language == JAVA
        else javascript.cases(source)
    )


def _identity(observation: Observation) -> tuple[str, str]:
    return observation.rule, quoted_code(observation) if observation.rule in _ABOUT_A_CHECK else ""


def _faults(source: Source, case: Case, was: Case | None = None) -> Iterator[Observation]:
    if case.focused:
        yield observe(source, case, "focused-test", first_line(case.node), Severity.MAJOR)
    if case.is_group or (case.skip and not case.skip.conditional):
        return
    is_weakened = bool(was and was.real_checks > case.real_checks)
    # Its assertions went, and nothing new is called in their place.
    is_gutted = was and is_weakened and case.callees <= was.callees
    if not case.checks and (not case.delegates or (is_gutted and not any(map(CHECKING_NAME.search, case.callees)))):
        # A test that runs code still fails when that code raises, which may be its point.
        severity = Severity.MINOR if case.runs_code and not is_weakened else Severity.MAJOR
        yield observe(source, case, "no-assertion", first_line(case.node), severity)
    elif case.only_mocks:
        yield observe(source, case, "only-mock-checked", first_line(case.node), Severity.MAJOR)
    for check in [check for check in case.checks if check.vacuous][:3]:
        # Beside real checks, `x == x` tests equality itself, and `assert True` marks a place.
        may_be_meant = check.vacuous.startswith(("it compares", "it asserts a constant"))
        is_harmless = may_be_meant and (case.real_checks or case.delegates) and not is_weakened
        severity = Severity.MINOR if is_harmless else Severity.MAJOR
        yield observe(source, case, "cannot-fail", first_line(check.node), severity, check.vacuous)
    for check in [check for check in case.checks if check.swallowed and not check.vacuous][:1]:
        yield observe(source, case, "swallowed-assertion", first_line(check.node), Severity.MAJOR)


def _newly_skipped(source: Source, case: Case, was: Case | None) -> Iterator[Observation]:
    if not case.skip or (was and was.skip and (case.skip.conditional or not was.skip.conditional)):
        return
    if case.skip.conditional and not was:
        return
    if case.skip.conditional:
        rule, severity = "conditionally-skipped", Severity.NIT
    else:
        rule, severity = "newly-skipped", Severity.MINOR if case.skip.runs and not was else Severity.MAJOR
    observation = observe(source, case, rule, first_line(case.skip.node), severity)
    yield observation.model_copy(update={"absent_on_base": True})
