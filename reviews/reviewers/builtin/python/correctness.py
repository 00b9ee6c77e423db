"""Ruff's bug-finding rules, syntax errors, conflict markers, and imports that the change breaks."""

import re

from tree_sitter import Node

from reviews.reviewers.builtin import conflicts
from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.python import imports, ruff
from reviews.reviewers.builtin.python.modules import top_level_names
from reviews.reviewers.builtin.python.ruff_rules import CORRECTNESS_RULES, Rule, observe
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import ancestors, enclosing, field, parts, text
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

_SYNTAX_RULE = Rule(Severity.BLOCKER, "Python cannot load this file, and no other rule could be applied to it.")
_GHOST_TEST_RULES = {"F631", "PLW0129"}
# Given by Python 2, gettext, IPython or Sphinx.
_INJECTED = {"unicode", "basestring", "long", "xrange", "unichr", "_", "get_ipython", "display", "tags"}
_EXPECTS_ERROR = re.compile(r"raises|assertRaises|suppress|warns")


def analyse(change: Change) -> Analysis:
    result = ruff.run_lint(change, change.python, ruff.Lint(ruff.only(list(CORRECTNESS_RULES)), _judge))
    result.read |= {seen.path for seen in result.observations if seen.path and _is_new_syntax_error(seen)}
    markers = list(conflicts.scan(change))
    conflicted = {marker.path for marker in markers if marker.severity.serious}
    kept = [seen for seen in result.observations if seen.rule != ruff.SYNTAX_ERROR or seen.path not in conflicted]
    observations = _once_per_name([*kept, *markers, *imports.broken(change)])
    return Analysis(observations, result.read | change.gone_python())


def _is_new_syntax_error(observation: Observation) -> bool:
    """A file that never parsed, such as Python 2, was not read: the error says nothing about the change."""
    return observation.rule == ruff.SYNTAX_ERROR and observation.absent_on_base


def _once_per_name(observations: list[Observation]) -> list[Observation]:
    """A missing import or a new parameter is one fault in a file, however often the name is used."""
    groups: dict[object, list[Observation]] = {}
    for seen in observations:
        key = (seen.path, seen.title, seen.absent_on_base) if seen.rule in ("F821", "broken-call") else id(seen)
        groups.setdefault(key, []).append(seen)
    kept = []
    for group in groups.values():
        lead, *rest = sorted(group, key=lambda seen: (seen.severity.rank, seen.line or 0))
        lines = sorted({seen.line or 0 for seen in rest} - {lead.line})
        also = f" Also on {'line' if len(lines) == 1 else 'lines'} {', '.join(map(str, lines[:10]))}." if lines else ""
        kept.append(lead.model_copy(update={"detail": lead.detail + also}))
    return kept


def _judge(source: Source, diagnostic: ruff.Diagnostic) -> Observation | None:
    if diagnostic.code == ruff.SYNTAX_ERROR:
        rule: Rule | None = _SYNTAX_RULE._replace(title=f"Syntax error: {diagnostic.message}")
    elif source.is_test and diagnostic.code in _GHOST_TEST_RULES:
        return None
    else:
        node = source.node_at(diagnostic.line, diagnostic.column)
        rule = _weigh(source, diagnostic, CORRECTNESS_RULES[diagnostic.code], node)
    if rule and rule.severity.serious and (source.is_test_data or "{{" in source.path):
        rule = rule._replace(severity=Severity.MINOR)
    return observe(source, diagnostic, rule, "correctness") if rule else None


def _weigh(source: Source, diagnostic: ruff.Diagnostic, rule: Rule, node: Node) -> Rule | None:
    code = diagnostic.code
    if _is_expected_to_fail(node) and code != "F821":
        return None
    if code == "F821":
        if enclosing(node, "type") or source.path.endswith(".pyi"):
            return rule._replace(severity=Severity.MINOR, detail="The annotation names something that is not defined.")
        if _is_expected_to_fail(node, "NameError"):
            return None
        if text(node) in _INJECTED and not (source.before and text(node) in top_level_names(source.before)):
            return rule._replace(severity=Severity.MINOR, detail="This fails unless the runtime provides the name.")
    elif code == "T100" and diagnostic.message.startswith("Import"):
        return None
    elif (
        source.is_test
        and rule.severity is Severity.BLOCKER
        and enclosing(node, "class_definition")
        and code.startswith("PLE03")
    ):
        return None  # an object that misbehaves on purpose
    elif code == "B006" and _is_mutated(node):
        return rule._replace(severity=Severity.MAJOR, detail="The function changes it, so one call affects the next.")
    elif code == "F811" and text(node).startswith("test") and source.is_test:
        return rule._replace(severity=Severity.MAJOR, detail="The earlier test of this name never runs.")
    elif code == "F811" and source.is_test and enclosing(node, "parameters"):
        return None  # an imported fixture
    elif source.is_test and code in ("B023", "RUF006", "B006", "ASYNC210", "ASYNC212", "ASYNC251"):
        return None
    if rule.severity is Severity.BLOCKER and ruff.ANY_SUPPRESSION.search(source.line(diagnostic.line)):
        # The author doubts it, so the crash is not certain.
        return rule._replace(severity=Severity.MINOR if source.is_test else Severity.MAJOR)
    return rule


def _is_expected_to_fail(node: Node, error: str = "") -> bool:
    managers = (text(parts(parent)[0]) for parent in ancestors(node) if parent.type == "with_statement")
    return any(_EXPECTS_ERROR.search(manager) and error in manager for manager in managers)


def _is_mutated(default: Node) -> bool:
    name = re.escape(text(field(enclosing(default, "default_parameter", "typed_default_parameter"), "name")))
    changes = r"\.(append|extend|add|update|insert|pop|remove|setdefault|clear)\(|\[[^\]\n]*\]\s*[+-]?=(?!=)|\s*\+="
    body = text(field(enclosing(default, "function_definition"), "body"))
    return bool(re.search(rf"(?<![\w.]){name}({changes})", body)) and not re.search(rf"(?m)^\s*{name}\s*=", body)
