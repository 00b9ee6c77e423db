"""The lenses `security` and `correctness`, on every language but Python, which ruff reads."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from reviews.reviewers.builtin.baseline import against_base
from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.common.checks import Check, Code, Fault, observe
from reviews.reviewers.builtin.go import correctness as go_correctness
from reviews.reviewers.builtin.go import security as go_security
from reviews.reviewers.builtin.java import correctness as java_correctness
from reviews.reviewers.builtin.java import security as java_security
from reviews.reviewers.builtin.javascript import correctness as javascript_correctness
from reviews.reviewers.builtin.javascript import security as javascript_security
from reviews.reviewers.builtin.scripts import dockerfile, shell, workflows
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import first_line, last_line, parse
from reviews.rules.changes import languages
from reviews.rules.changes.files import FileKind
from reviews.rules.changes.languages import language_of
from reviews.rules.record.report import Observation
from reviews.rules.text import listed
from reviews.rules.vocabulary import SECURITY, Severity


class Checks(NamedTuple):
    security: Sequence[Check]
    correctness: Sequence[Check]
    script: Callable[[Source], str | None] | None = None  # the shell script within a file of another kind


_JAVASCRIPT = Checks(javascript_security.CHECKS, javascript_correctness.CHECKS)
_CI = Checks(shell.SECURITY, shell.CORRECTNESS, workflows.script)
_CHECKS: dict[languages.Language | None, Checks] = {
    **dict.fromkeys((languages.JAVASCRIPT, languages.TYPESCRIPT, languages.TSX), _JAVASCRIPT),
    languages.GO: Checks(go_security.CHECKS, go_correctness.CHECKS),
    languages.JAVA: Checks(java_security.CHECKS, java_correctness.CHECKS),
    languages.SHELL: Checks(shell.SECURITY, shell.CORRECTNESS),
    languages.DOCKERFILE: Checks(
        (*shell.SECURITY, *dockerfile.SECURITY), (*shell.CORRECTNESS, *dockerfile.CORRECTNESS), dockerfile.script
    ),
    languages.WORKFLOW: _CI,
    languages.GITLAB_CI: _CI,
}
READ = {languages.PYTHON, *_CHECKS}
_STOPS_A_TEST = {"syntax-error", "undefined-name", "unused-name", "await-outside-async"}


def security(change: Change) -> Analysis:
    return _analyse(change, SECURITY) | workflows.audit(change)


def correctness(change: Change) -> Analysis:
    return _analyse(change, "correctness")


def _analyse(change: Change, lens: str) -> Analysis:
    result = Analysis([], {file.path for file in change.gone_code if language_of(file.old_path) in _CHECKS})
    unparsed = []
    for source in change.sources:
        change.keep_going()
        language = language_of(source.path, source.text)
        if not (checks := _CHECKS.get(language)) or source.file.kind not in (FileKind.SOURCE, FileKind.TEST):
            continue
        root, old = _parsed(source, checks), _parsed(source.before, checks)
        errors = [] if checks.script else list(_errors(root))
        # The shell's grammar is too far from whole for its errors to be findings.
        was_sound = source.file.status == "added" or (old and not old.has_error)
        is_broken = errors and was_sound and language is not languages.SHELL
        faults = [Fault("syntax-error", errors[0])] if is_broken and lens != SECURITY else []
        now = _observations(change, source, root, getattr(checks, lens), lens, faults)
        before = None
        if source.before and old and now:
            before = _observations(change, source.before, old, getattr(checks, lens), lens)
        result.observations += against_base(source, now, before)
        if not (root and (faults or not any(source.file.touches(first_line(e), last_line(e)) for e in errors))):
            unparsed.append(source.path)
        elif language is not languages.WORKFLOW:  # which only zizmor reads whole
            result.read.add(source.path)
    result.remarks += [f"Could not be parsed where it changed: {listed(unparsed)}."] if unparsed else []
    return result


def _parsed(source: Source | None, checks: Checks) -> Node | None:
    if source is None:
        return None
    if checks.script:
        return None if (script := checks.script(source)) is None else parse(script, languages.SHELL)
    return parse(source.text, language_of(source.path, source.text) or languages.SHELL)


def _errors(root: Node | None) -> Iterator[Node]:
    pending = [root] if root and root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        if node.is_error or not inner:
            yield node
        else:
            pending += reversed(inner)


def _observations(
    change: Change, source: Source, root: Node | None, checks: Sequence[Check], lens: str, given: Sequence[Fault] = ()
) -> list[Observation]:
    code = root and Code(change, source, root)
    found: dict[tuple[str, int | None], Observation] = {}
    # One slip makes a parser stumble many times.
    for fault in given or (fault for check in checks if code for fault in check(code)):
        seen = observe(source, fault, lens)
        if source.is_test and (source.is_test_data or seen.rule not in _STOPS_A_TEST):
            # Tests do odd and unsafe things on purpose.
            if not seen.severity.serious:
                continue
            seen = seen.model_copy(update={"severity": Severity.NIT if lens == SECURITY else Severity.MINOR})
        found.setdefault((seen.rule, seen.line), seen)
    return list(found.values())
