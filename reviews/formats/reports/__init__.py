"""Reading a report, whichever format it is in."""

import re
from pathlib import Path
from typing import Any

from reviews.errors import MalformedReport, Refusal, TooLarge
from reviews.formats.reports import (
    blocks,
    checkstyle,
    compiler_lines,
    envelopes,
    linter_json,
    rdjson,
    ruling_text,
    verdict_text,
)
from reviews.formats.reports.entry import Entry
from reviews.formats.reports.failures import refuse_blind
from reviews.formats.reports.native import read_native
from reviews.formats.reports.sarif import read_sarif
from reviews.formats.reports.spellings import ANSWER_KEYS
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.record.report import Report
from reviews.rules.text import clean, decode, shorten, without_colour
from reviews.rules.vocabulary import Role

_YAML_START = re.compile(r"\s*+(?:#.*\n\s*+)*+(?:---|[a-z_]+:)")
_HOLDS_A_REPORT = re.compile(r"""^\W*(?:verdict|findings|runs)["'*]*:|^\s*\{\s*\"""", re.I | re.M)
_BOLD_KEY = re.compile(r"^\*\*([\w ]{1,40})(?::\*\*|\*\*:)", re.M)
_LISTED_IN_PROSE = re.compile(
    r"^[#* ]{0,6}(?:findings|issues|concerns)\**:\**\s*+(?:[-*]|1\.) (?!\W*(?:none|n/a|no \w+)\W*$)", re.I | re.M
)


def read_report(raw: str, limits: Limits, role: Role = Role.REVIEWER) -> Report:
    """Raises `MalformedReport`, `FailedReport` or `TooLarge`, naming the place and the cause."""
    if len(raw) > limits.report_bytes or len(raw.encode(errors="replace")) > limits.report_bytes:
        raise too_long(limits)
    text, values = _answer(raw, limits)
    if not (values and (wrapped := envelopes.unwrap(values))):
        return _dissents_apart(_read(text, values, limits, role))
    return _dissents_apart(_read(*_answer(wrapped[0], limits), limits, role)).model_copy(update={"usage": wrapped[1]})


def _dissents_apart(report: Report) -> Report:
    """An argument against a concern must never be joined as agreement with it."""
    if not (against := [seen for seen in report.findings if seen.dissent]):
        return report
    return report.model_copy(update={"findings": [o for o in report.findings if not o.dissent], "dissents": against})


def read_report_file(path: Path, limits: Limits) -> tuple[str, Report]:
    """The file's text and its report, which is named after the file unless it names itself."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.report_bytes + 1)
        if len(data) > limits.report_bytes:
            raise too_long(limits)
        raw = decode(data)
        report = read_report(raw, limits)
    except OSError as error:
        raise MalformedReport(clean(f"{path} cannot be read: {error.strerror}.")) from None
    except Refusal as refusal:
        refusal.message = clean(f"{path}: {refusal.message}")
        refusal.args = (refusal.message,)
        raise
    return raw, report if report.reviewer else report.model_copy(update={"reviewer": clean(path.stem)[:100]})


def too_long(limits: Limits) -> TooLarge:
    return TooLarge("The report's size in bytes", "report_bytes", limits.report_bytes)


def _answer(raw: str, limits: Limits) -> tuple[str, list[Any] | None]:
    """The output without what editors, terminals and thinking add, and its values if it is nothing but JSON."""
    text = without_colour(clean(raw).lstrip("\ufeff")).replace("\xa0", " ").replace("\u202f", " ")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    values = blocks.json_documents(text, limits)
    if values is None and (answer := blocks.without_thinking(text)) != text:
        return answer, blocks.json_documents(answer, limits)
    return text, values


def _read(text: str, values: list[Any] | None, limits: Limits, role: Role) -> Report:
    if values is None:
        return _read_prose(text, limits, role)
    lines = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if role is Role.REVIEWER and any(map(rdjson.is_diagnostic, lines[:100])):
        check_count(len(lines), limits)
        return rdjson.read_rdjsonl(lines)
    if role is Role.REVIEWER and any(map(linter_json.is_code_climate, lines[:100])):
        return linter_json.read_code_climate(lines, limits)
    if role is Role.REVIEWER and any(map(linter_json.is_eslint, lines[:1])):
        return linter_json.read_eslint(lines, limits)
    return _the_one(values, limits, role)


def _read_prose(text: str, limits: Limits, role: Role) -> Report:
    if not text.strip():
        raise MalformedReport('The report is empty. A clean one is {"findings": []}.')
    if role is Role.REVIEWER and checkstyle.looks_like_checkstyle(text):
        return checkstyle.read_checkstyle(text, limits)
    if role is Role.REVIEWER and compiler_lines.looks_like_lines(text) and not _HOLDS_A_REPORT.search(text):
        return compiler_lines.read_lines(text, limits)
    # A quick refusal of a long list, with room for bullets that are not observations.
    check_count((text.count("\n- ") + text.count("\n  - ")) // 10, limits)
    is_yaml = blocks.YAML_REPORT.search(text)
    # JSON that a YAML report quotes as evidence is not the report.
    if not (is_yaml and _YAML_START.match(text) and "\n```" not in text and "\n{" not in text):
        found = blocks.json_blocks(text, limits)
        if values := found.values + blocks.fenced_yaml(found.prose, limits):
            report = _the_one(values + found.mentions, limits, role)
            return _beside_prose(report, found.prose) if role is Role.REVIEWER else report
    if role.rules and not is_yaml and (native := ruling_text.as_native(text, limits)):
        return read_native(Entry(native), limits, role).model_copy(update={"format": "text"})
    if blocks.is_plain_text(text) and not (role.rules or role is Role.SCORER):
        native = verdict_text.as_native(text, limits)
        return read_native(Entry(native), limits, role).model_copy(update={"format": "text"})
    text = _BOLD_KEY.sub(r"\1:", text)
    if blocks.looks_like_yaml(text) and (values := blocks.yaml_documents(text, limits)):
        return _the_one(values, limits, role)
    if role is Role.REVIEWER:
        refuse_blind([text])
    start = shorten(" ".join(text[:400].split()), 80)
    raise MalformedReport(
        "No report was found: expected JSON, YAML, SARIF, rdjson, Checkstyle XML, `path:line: message` "
        f"or a VERDICT line, found {start!r}."
    )


def _the_one(values: list[Any], limits: Limits, role: Role) -> Report:
    report = _read_value(values[0], limits, role)
    if any(value != values[0] and _read_value(value, limits, role) != report for value in values[1:]):
        raise MalformedReport(f"The output holds {len(values):,} reports that differ. Print exactly one.")
    return report


def _read_value(value: Any, limits: Limits, role: Role) -> Report:
    # An empty bare list is refused: too many failures print one.
    if isinstance(value, list) and value:
        value = {"rulings" if role.rules else "scores" if role is Role.SCORER else "findings": value}
    elif isinstance(value, list):
        raise MalformedReport('An empty list is not a report. A clean one is {"findings": []}.')
    top = Entry(value)
    if role is Role.REVIEWER and not any(key in top for key in ANSWER_KEYS):
        if "runs" in top:
            return read_sarif(top, limits)
        if rdjson.is_rdjson(top):
            return rdjson.read_rdjson(top, limits)
    return read_native(top, limits, role)


def _beside_prose(report: Report, prose: str) -> Report:
    """A verdict or a list of concerns beside the report is part of what the reviewer said."""
    if not report.findings and _LISTED_IN_PROSE.search(prose):
        raise MalformedReport("The report holds no finding, but the text beside it lists some.")
    if not report.findings and not report.analyser:
        refuse_blind([prose])
    try:
        vote = verdict_text.stated_vote(prose)
    except MalformedReport:
        # A free-worded closing remark is harmless only beside a report that has its own vote, or that objects.
        if any(found.severity.serious for found in report.findings) or report.vote:
            return report
        raise
    if vote and report.vote and vote is not report.vote:
        raise MalformedReport(f"The VERDICT line says {vote}, but the report beside it says {report.vote}.")
    return report.model_copy(update={"vote": vote}) if vote else report
