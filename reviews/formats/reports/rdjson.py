"""reviewdog's rdjson (one object with `diagnostics`) and rdjsonl (one diagnostic a line)."""

from typing import Any

from reviews.formats.reports import analysers
from reviews.formats.reports.entry import Entry
from reviews.formats.reports.native import line_range, refuse_failure
from reviews.formats.reports.spellings import FINDINGS_KEYS
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.record.report import Observation, Report
from reviews.rules.vocabulary import Severity

# Protocol buffers write an enumeration by name or by number.
_SEVERITIES = {
    **dict.fromkeys(("error", "1"), Severity.MAJOR),
    **dict.fromkeys(("warning", "2", "unknown_severity", "0"), Severity.MINOR),
    **dict.fromkeys(("info", "note", "3"), Severity.NIT),
}


def is_rdjson(top: Entry) -> bool:
    # Protocol buffers leave an empty list out, so a clean run may hold its source alone.
    only_source = isinstance(top.get("source"), dict) and top.fields.keys() <= {"source", "severity", "$schema"}
    return "diagnostics" in top or only_source


def is_diagnostic(value: Any) -> bool:
    location = value.get("location") if isinstance(value, dict) else None
    is_place = isinstance(location, dict) and location.keys() <= {"path", "range"}
    return is_place and "message" in value and value.keys().isdisjoint(FINDINGS_KEYS)


def read_rdjson(top: Entry, limits: Limits) -> Report:
    refuse_failure(top)
    if "diagnostics" in top and top.get("diagnostics") is None:
        raise top.fault("a list", "diagnostics")
    check_count(len(top.items("diagnostics")), limits)
    return _report("rdjson", list(top.children("diagnostics")), top)


def read_rdjsonl(values: list[Any]) -> Report:
    diagnostics = [Entry(value, f"diagnostic {number}") for number, value in enumerate(values, 1)]
    return _report("rdjsonl", diagnostics, Entry({}))


def _report(name: str, diagnostics: list[Entry], top: Entry) -> Report:
    tool = top.child("source").text("name")[:100]
    severity = top.choice(_SEVERITIES, "severity") or Severity.MINOR
    sources = [entry.child("source").text("name")[:100] or tool for entry in diagnostics]
    tools = [tool] if tool else list(dict.fromkeys(sources))
    return Report(
        reviewer="+".join(filter(None, tools))[:100],
        format=name,
        analyser=True,
        reads=analysers.reads(tools),
        findings=[_observation(entry, index, sources[index], severity) for index, entry in enumerate(diagnostics)],
    )


def _observation(entry: Entry, index: int, tool: str, severity: Severity) -> Observation:
    title, _, detail = entry.required_text("message").partition("\n")
    location = entry.child("location")
    span = location.child("range")
    line, end_line = line_range(span.child("start").line("line"), span.child("end").line("line"))
    rule = entry.child("code").text("value")
    return Observation(
        index=index,
        title=title.strip(),
        detail=detail.strip(),
        fix="\n".join(suggestion.text("text") for suggestion in entry.children("suggestions")).strip(),
        path=location.text("path") or None,
        line=line,
        end_line=end_line,
        severity=entry.choice(_SEVERITIES, "severity") or severity,
        category=analysers.category(tool, rule),
        rule=rule,
    )
