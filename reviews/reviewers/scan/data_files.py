"""JSON, TOML and YAML files that the change leaves unable to parse."""

import re
from collections.abc import Iterator

from reviews.reviewers.scan.data_formats import JSON, JSON_WITH_COMMENTS, Format, format_of, without_comments
from reviews.reviewers.scan.texts import Scan, Text
from reviews.rules.changes.files import FileKind, is_test_data
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

_ALLOWS_COMMENTS = (
    "tsconfig*.json jsconfig*.json .vscode/ .zed/ devcontainer.json .devcontainer.json .eslintrc.json .oxlintrc.json "
    "tslint.json turbo.json deno.json cspell.json .cspell.json appsettings*.json launchSettings.json renovate.json"
)
_FORBIDS_COMMENTS = "package.json package-lock.json composer.json *.lock *.ipynb"
_MAY_BE_WRONG_ON_PURPOSE = "test/ tests/ __tests__/ spec/ testing/ *invalid* *malformed* *broken* bad[-_.]*"
_TEMPLATES = "template/ templates/ *.template.* *.tmpl.* *.tpl.* *.j2.*"
# `${{ … }}` is GitHub's, and is read after the YAML is.
_PLACEHOLDER = re.compile(r"(?<!\$)\{\{.{1,300}?\}\}|<%.{1,300}?%>|\$\{\w[^{}\n]{0,99}\}|(?<=\s)@[\w.]+@")
_DIRECTIVE = re.compile(r"\{%[-+ ]|^[ \t]*(\{\{-? *(if|range|with|define|include|/\*)|\{\{-|<%)", re.MULTILINE)


def broken(scan: Scan, text: Text) -> Iterator[Observation]:
    file = text.file
    format = format_of(file.path)
    if not format or not text.is_whole or file.kind is FileKind.LINK or (file.binary and not text.lines):
        return
    now = "".join(f"{line}\n" for line in text.lines.values())
    if not format.fault_in(now):
        return
    before = scan.on_base(file) if format_of(file.old_path) else None
    if format is JSON and _allows_comments(file.path, now if before is None else before):
        format = JSON_WITH_COMMENTS
    if not (fault := format.fault_in(now)) or _is_template(file.path, now, format):
        return
    if before is None:
        is_json_lines = format is JSON and not any(map(JSON.fault_in, filter(None, text.lines.values())))
        if is_json_lines or is_test_data(file.path) or matches(file.path, _MAY_BE_WRONG_ON_PURPOSE.split()):
            return
    elif (format_of(file.old_path) or format).fault_in(before) and format.fault_in(before):
        return
    line = max(1, min(fault.line, len(text.lines)))
    cause = "it has a no-break space" if "\xa0" in text.lines.get(line, "") else fault.message
    yield text.observe(
        line,
        rule="unparsable-file",
        title=f"This file is not valid {format.name}: {cause}",
        detail="Whatever loads it will fail." + ("" if before is None else " It was valid on the base."),
        fix="Correct the syntax on this line, or just above it.",
        severity=Severity.MINOR if is_test_data(file.path) else Severity.BLOCKER,
        category="correctness",
        absent_on_base=True,
    )


def _allows_comments(path: str, text: str) -> bool:
    """By its name, or because it has had them from the start."""
    if matches(path, _ALLOWS_COMMENTS.split()):
        return True
    return not matches(path, _FORBIDS_COMMENTS.split()) and without_comments(text) != text


def _is_template(path: str, text: str, format: Format) -> bool:
    """A file with placeholders alone must still parse once they are filled in."""
    if "{{" in path or (matches(path, _TEMPLATES.split()) and _PLACEHOLDER.search(text)):
        return True
    # A workflow's scripts may hold anything, and nothing renders a workflow before it is parsed.
    if matches(path, [".github/workflows/"]):
        return False
    filled = _PLACEHOLDER.sub("1", text)
    if filled != text and not format.fault_in(filled):
        return True
    # A directive inside a string, as Ansible has them, makes no template of the file around it.
    fault = format.fault_in(text)
    near = text.split("\n")[max(0, fault.line - 3) : fault.line + 1] if fault else []
    return bool(_DIRECTIVE.search("\n".join(near)))
