"""Ruff's bug-finding rules, syntax errors, conflict markers, and imports that the change breaks."""

import re
from collections.abc import Callable
from functools import cache, partial

from tree_sitter import Node

from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.python import imports, ruff
from reviews.reviewers.builtin.python.ruff_rules import CORRECTNESS_RULES, Rule, observe
from reviews.reviewers.builtin.python.star_imports import star_names
from reviews.reviewers.builtin.python.undefined_names import beside_star, is_expected_to_fail, undefined
from reviews.reviewers.builtin.python.versions import NEWEST, oldest_pythons
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import enclosing, field, text
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

_SYNTAX_RULE = Rule(Severity.BLOCKER, "Python cannot load this file, and no other rule could be applied to it.")
_MAYBE_FROM_STAR = "F405"
_GHOST_TEST_RULES = {"F631", "PLW0129"}
_FINE_IN_NOTEBOOKS = {"F404", "F704", "PLE1142", "B015", "F811"}
_FOR_ONE_VERSION = re.compile(r"(py|python|_)3_?\d\d?(?!\d)")
_CONFLICT = re.compile(r"<{7} \S")


def analyse(change: Change) -> Analysis:
    result = Analysis([], set())
    oldest = oldest_pythons(change, change.python)
    star_names_in = cache(partial(star_names, change))
    for version in set(oldest.values()):
        settings = ruff.only([*CORRECTNESS_RULES, _MAYBE_FROM_STAR], version or NEWEST)
        sources = [source for source in change.python if oldest[source.path] == version]
        linted = ruff.run_lint(change, sources, ruff.Lint(settings, partial(_judge, version, star_names_in)))
        result.observations += linted.observations
        result.read |= linted.read | {
            seen.path for seen in linted.observations if seen.path and _is_new_syntax_error(seen)
        }
    # The scan reports a conflict's markers, and the syntax errors that follow from them add nothing.
    conflicted = {source.path for source in change.python if any(map(_CONFLICT.match, source.lines))}
    kept = [seen for seen in result.observations if seen.rule != ruff.SYNTAX_ERROR or seen.path not in conflicted]
    observations = _once_per_name([*kept, *imports.broken(change)])
    return Analysis(observations, result.read | change.gone_python())


def _is_new_syntax_error(observation: Observation) -> bool:
    """A file that never parsed, such as Python 2, was not read: the error says nothing about the change."""
    return observation.rule == ruff.SYNTAX_ERROR and observation.absent_on_base


def _once_per_name(observations: list[Observation]) -> list[Observation]:
    """A missing import or a new parameter is one fault in a file, however often the name is used."""
    groups: dict[object, list[Observation]] = {}
    for seen in observations:
        key = (
            (seen.path, seen.title, seen.absent_on_base)
            if seen.rule in ("F821", _MAYBE_FROM_STAR, ruff.NEWER_SYNTAX, "broken-call")
            else id(seen)
        )
        groups.setdefault(key, []).append(seen)
    kept = []
    for group in groups.values():
        lead, *rest = sorted(group, key=lambda seen: (seen.severity.rank, seen.line or 0))
        lines = sorted({seen.line or 0 for seen in rest} - {lead.line})
        also = f" Also on {'line' if len(lines) == 1 else 'lines'} {', '.join(map(str, lines[:10]))}." if lines else ""
        kept.append(lead.model_copy(update={"detail": lead.detail + also}))
    return kept


def _judge(
    version: int | None,
    star_names_in: Callable[[Source], tuple[set[str], bool]],
    source: Source,
    diagnostic: ruff.Diagnostic,
) -> Observation | None:
    code, node = diagnostic.code, source.node_at(diagnostic.line, diagnostic.column)
    if (source.is_test and code in _GHOST_TEST_RULES) or (source.is_notebook and code in _FINE_IN_NOTEBOOKS):
        return None
    if code == ruff.SYNTAX_ERROR:
        rule: Rule | None = _SYNTAX_RULE._replace(title=f"Syntax error: {diagnostic.message}")
    elif code == ruff.NEWER_SYNTAX:
        rule = _too_new(source, diagnostic)
    elif code == _MAYBE_FROM_STAR:
        rule = beside_star(source, diagnostic, node, version, *star_names_in(source))
    elif code == "F821":
        rule = undefined(source, diagnostic, node, version)
    else:
        rule = _weigh(source, diagnostic, CORRECTNESS_RULES[code], node)
    if rule and rule.severity.serious and _may_be_meant(source, diagnostic):
        rule = rule._replace(severity=Severity.MINOR)
    return observe(source, diagnostic, rule, "correctness") if rule else None


def _may_be_meant(source: Source, diagnostic: ruff.Diagnostic) -> bool:
    """Test data and templates are not run as they stand, and a test may name the fault that it provokes."""
    is_named = source.is_test and re.search(rf"#.*noqa.*\b{diagnostic.code}\b", source.line(diagnostic.line))
    return bool(source.is_test_data or "{{" in source.path or is_named)


def _too_new(source: Source, diagnostic: ruff.Diagnostic) -> Rule | None:
    if source.path.endswith(".pyi"):
        return None
    is_for_newer = diagnostic.on_base or _FOR_ONE_VERSION.search(source.path)
    return Rule(
        Severity.MINOR if is_for_newer else Severity.BLOCKER,
        "The oldest Python that the base supports cannot load this file.",
        "Write it in the older way, or merge the end of that support first.",
    )


def _weigh(source: Source, diagnostic: ruff.Diagnostic, rule: Rule, node: Node) -> Rule | None:
    code = diagnostic.code
    if is_expected_to_fail(node):
        return None
    if code == "T100" and diagnostic.message.startswith("Import"):
        return None
    if (
        source.is_test
        and rule.severity is Severity.BLOCKER
        and enclosing(node, "class_definition")
        and code.startswith("PLE03")
    ):
        return None  # an object that misbehaves on purpose
    if code == "B006" and _is_mutated(node):
        return rule._replace(severity=Severity.MAJOR, detail="The function changes it, so one call affects the next.")
    if code == "F811" and text(node).startswith("test") and source.is_test:
        return rule._replace(severity=Severity.MAJOR, detail="The earlier test of this name never runs.")
    if code == "F811" and source.is_test and enclosing(node, "parameters"):
        return None  # an imported fixture
    if source.is_test and code in ("B023", "RUF006", "B006", "ASYNC210", "ASYNC212", "ASYNC251"):
        return None
    return rule


def _is_mutated(default: Node) -> bool:
    name = re.escape(text(field(enclosing(default, "default_parameter", "typed_default_parameter"), "name")))
    changes = r"\.(append|extend|add|update|insert|pop|remove|setdefault|clear)\(|\[[^\]\n]*\]\s*[+-]?=(?!=)|\s*\+="
    body = text(field(enclosing(default, "function_definition"), "body"))
    return bool(re.search(rf"(?<![\w.]){name}({changes})", body)) and not re.search(rf"(?m)^\s*{name}\s*=", body)
