"""How much a name that ruff cannot find matters."""

import re

from tree_sitter import Node

from reviews.reviewers.builtin.python import ruff
from reviews.reviewers.builtin.python.modules import top_level_names
from reviews.reviewers.builtin.python.ruff_rules import CORRECTNESS_RULES, Rule
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import ancestors, enclosing, parts, text
from reviews.rules.vocabulary import Severity

_FROM_IPYTHON = ("display", "get_ipython", "In", "Out", "_")
# Names that a runtime provides, each with the sign in a file's path or text that it runs there.
_INJECTED = {
    **dict.fromkeys(("unicode", "basestring", "long", "xrange", "unichr"), r"PY[23]|version_info"),
    **dict.fromkeys(_FROM_IPYTHON, r"get_ipython|gettext\.install"),
    "tags": r"^(.*/)?conf\.py\n",
}
_EXPECTS_ERROR = re.compile(r"[rR]aises|warns|suppress\(.*NameError")
_LAZY_ANNOTATIONS = 14  # from Python 3.14 on, an annotation is not evaluated where it stands


def undefined(source: Source, diagnostic: ruff.Diagnostic, node: Node, version: int | None) -> Rule | None:
    rule, name = CORRECTNESS_RULES["F821"], text(node)
    if source.path.endswith(".pyi") or (enclosing(node, "type") and not _is_evaluated(source, node, version)):
        return rule._replace(severity=Severity.MINOR, detail="The annotation names something that is not defined.")
    if is_expected_to_fail(node, "NameError") or (source.is_notebook and name in _FROM_IPYTHON):
        return None
    was_defined = source.before and name in source.before.once(top_level_names)
    is_injected = name in _INJECTED and re.search(_INJECTED[name], f"{source.path}\n{source.text}")
    is_guarded = "requires-python" in diagnostic.message and "version_info" in source.text
    is_accepted = diagnostic.on_base and (name in _INJECTED or source.once(_has_suppression))
    if not was_defined and (is_injected or is_guarded or (is_accepted and name not in source.once(_bound_somewhere))):
        return rule._replace(severity=Severity.MINOR, detail="This fails unless the runtime provides the name.")
    return rule


def beside_star(
    source: Source, diagnostic: ruff.Diagnostic, node: Node, version: int | None, names: set[str], is_complete: bool
) -> Rule | None:
    name = diagnostic.message.split("`")[1]
    if name in names or (diagnostic.on_base and not is_complete):
        return None
    rule = undefined(source, diagnostic, node, version)
    if not rule or is_complete or not rule.severity.serious:
        return rule and rule._replace(title=f"Undefined name `{name}`")
    return Rule(
        Severity.MAJOR,
        "It is not defined in this file, and what `import *` brings in here cannot be listed.",
        "Import it by name.",
        f"`{name}` may be undefined",
    )


def _is_evaluated(source: Source, annotation: Node, version: int | None) -> bool:
    is_lazy = (version or 0) >= _LAZY_ANNOTATIONS or source.once(_defers_annotations)
    owner = enclosing(
        annotation,
        "assignment",
        "function_definition",
    )
    is_local = owner and owner.type == "assignment" and enclosing(owner, "function_definition")
    is_alias = enclosing(annotation, "type_alias_statement")
    return not (is_lazy or is_local or is_alias or enclosing(annotation, "string"))


def _has_suppression(source: Source) -> bool:
    return bool(ruff.ANY_SUPPRESSION.search(source.text))


def _defers_annotations(source: Source) -> bool:
    return bool(re.search(r"from __future__ import .*annotations", source.text))


def _bound_somewhere(source: Source) -> set[str]:
    assigned = re.findall(r"(?m)^[ \t]*(\w+)\s*=(?!=)", source.text)
    return {*assigned, *re.findall(r"\b(?:def|class|as|for) (?=(\w+))", source.text)}


def is_expected_to_fail(node: Node, error: str = "") -> bool:
    managers = (text(parts(parent)[0]) for parent in ancestors(node) if parent.type == "with_statement")
    return any(_EXPECTS_ERROR.search(manager) and error in manager for manager in managers)
