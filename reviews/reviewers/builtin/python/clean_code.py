"""The repository's own lint settings, and dead or duplicated code that the change adds."""

import posixpath
import re
from fnmatch import fnmatch
from functools import partial

from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.python import dead_code, duplicates, ruff
from reviews.reviewers.builtin.python.lint_settings import CLASSIC_RULES, Found, LintSettings, Settings
from reviews.reviewers.builtin.python.ruff_rules import CORRECTNESS_RULES, SECURITY_RULES
from reviews.reviewers.builtin.source import Source
from reviews.rules.changes.files import FileKind
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

_UNUSED = ["F401", "F841"]
_OTHER_LENSES = {*SECURITY_RULES, *CORRECTNESS_RULES, "S105", "S106", "S107", ruff.SYNTAX_ERROR, ruff.NEWER_SYNTAX}
# These look at files around the one that is checked, or depend on the version of ruff that the project pins.
_UNRELIABLE = re.compile(r"INP001|EXE00\d|N999|A005|RUF10\d")
_LAYOUT = re.compile(r"(E[1235]|W[1235]|I|D|Q|COM)\d+")
_UNKNOWN_RULE = re.compile(r"(?:Unknown rule selector:? |Rule `[\w-]+` \()`([\w-]+)`")
_MOST_UNKNOWN_RULES = 20
_NO_RULES = re.compile(r"^\s*#\s*(ruff|flake8)\s*:\s*noqa(?!\s*:)", re.IGNORECASE | re.MULTILINE)


def analyse(change: Change) -> Analysis:
    sources = [
        source for source in change.python if source.file.kind is not FileKind.GENERATED and not source.is_notebook
    ]
    settings = LintSettings(change)
    groups: dict[str, list[Source]] = {}
    for source in sources:
        groups.setdefault(settings.nearest(posixpath.dirname(source.path)).path, []).append(source)
    result = Analysis([], change.gone_python(), settings.remarks)
    for group in groups.values():
        found = settings.nearest(posixpath.dirname(group[0].path))
        linted = _lint(change, group, found)
        result.observations += linted.observations
        result.read |= linted.read - {source.path for source in group if _is_exempt(source, found)}
        result.remarks += linted.remarks
    parsed = [source for source in sources if source.path in result.read and not source.is_test_data]
    result.observations += [*dead_code.find_dead(change, parsed), *duplicates.find_copies(change, parsed)]
    return result


def _is_exempt(source: Source, found: Found) -> bool:
    """The base switches every rule off for it."""
    ignores = found.settings.get("lint", {}).get("per-file-ignores")
    globs = [glob for glob, codes in ignores.items() if codes == ["ALL"]] if isinstance(ignores, dict) else []
    inside = posixpath.relpath(source.path, posixpath.dirname(found.path) or ".")
    is_ignored = any(fnmatch(inside, glob) or fnmatch(posixpath.basename(inside), glob) for glob in globs)
    return is_ignored or all(side and _NO_RULES.search(side.text) for side in (source, source.before))


def _lint(change: Change, sources: list[Source], found: Found) -> Analysis:
    folder = posixpath.dirname(found.path)
    judge = partial(_judge, found.path)
    remarks = []
    settings = found.settings
    for _ in range(_MOST_UNKNOWN_RULES if found.path else 0):
        try:
            lint = ruff.Lint(_completed(change, folder, settings), judge, folder, obeys_comments=True)
            result = ruff.run_lint(change, sources, lint)
            return Analysis(result.observations, result.read, [f"Lint settings: {found.path} on the base."])
        except (ruff.SettingsRejected, TypeError, AttributeError) as rejection:
            remarks = [f"The lint settings in {found.path} were not used. {rejection}"]
            # Settings written for another version of ruff, or for flake8, name rules that this one lacks.
            unknown = _UNKNOWN_RULE.search(str(rejection))
            if not unknown:
                break
            settings = _without(settings, unknown[1])
    lint = ruff.Lint(ruff.only(_UNUSED), judge, obeys_comments=True)
    result = ruff.run_lint(change, sources, lint)
    return Analysis(result.observations, result.read, remarks)


def _completed(change: Change, folder: str, settings: Settings) -> Settings:
    lint = {"select": CLASSIC_RULES} | settings["lint"]
    ignored = (*lint.get("ignore", ()), *lint.get("extend-ignore", ()))
    lint["extend-select"] = [
        *lint.get("extend-select", ()),
        *(code for code in _UNUSED if not code.startswith(ignored)),
    ]
    # Ruff tells the project's own packages by looking on disk, where only the changed files are.
    own = re.compile(rf"{re.escape(folder + '/' if folder else '')}(?:src/)?(\w+)(?:/.*)?\.py")
    isort = dict(lint.get("isort", {}))
    placed = {name for key, names in isort.items() if key.startswith("known-") for name in names}
    packages = {found[1] for path in change.paths if (found := own.fullmatch(path))} - placed
    isort["known-first-party"] = [*isort.get("known-first-party", ()), *sorted(packages)]
    return settings | {"lint": lint | {"isort": isort}}


def _without(settings: Settings, code: str) -> Settings:
    def pruned(value: object) -> object:
        if isinstance(value, dict):
            return _without(value, code)
        return [item for item in value if item != code] if isinstance(value, list) else value

    return {key: pruned(value) for key, value in settings.items()}


def _judge(settings_path: str, source: Source, diagnostic: ruff.Diagnostic) -> Observation | None:
    code = diagnostic.code
    is_export = code == "F401" and source.path.endswith(("__init__.py", ".pyi", "compat.py", "conftest.py"))
    if code in _OTHER_LENSES or _UNRELIABLE.fullmatch(code) or is_export or source.is_test_data:
        return None
    reason = "Nothing uses it." if code in _UNUSED else f"The lint settings in {settings_path} ask for rule {code}."
    return source.observe(
        code,
        diagnostic.line,
        Severity.NIT if _LAYOUT.fullmatch(code) else Severity.MINOR,
        diagnostic.message,
        detail=f"{reason} {diagnostic.url}".strip(),
        fix=diagnostic.fix,
        category="dead code" if code in _UNUSED else "style",
    )
