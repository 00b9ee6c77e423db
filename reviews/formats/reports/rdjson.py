"""reviewdog's rdjson (one object with `diagnostics`) and rdjsonl (one diagnostic a line)."""

from typing import Any

from reviews.formats.reports import analysers
from reviews.formats.reports.entry import Entry
from reviews.formats.reports.failures import refuse_failure
from reviews.formats.reports.observations import line_range
from reviews.formats.reports.spellings import FINDINGS_KEYS
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.matching import defects
from reviews.rules.record.report import Observation, Report, Spot
from reviews.rules.vocabulary import Severity

# Protocol buffers write an enumeration by name or by number.
_SEVERITIES: dict[str, Severity | None] = {
    **dict.fromkeys(("error", "1"), Severity.MAJOR),
    **dict.fromkeys(("warning", "2"), Severity.MINOR),
    **dict.fromkeys(("info", "note", "3"), Severity.NIT),
    **dict.fromkeys(("unknown_severity", "0"), None),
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
    severity = top.choice(_SEVERITIES, "severity")
    sources = [entry.child("source").text("name")[:100] or tool for entry in diagnostics]
    tools = [tool] if tool else list(dict.fromkeys(sources))
    return Report(
        reviewer="+".join(filter(None, tools))[:100],
        format=name,
        analyser=True,
        reads=analysers.together(map(analysers.reads, tools)),
        findings=[_observation(entry, index, sources[index], severity) for index, entry in enumerate(diagnostics)],
    )


def _observation(entry: Entry, index: int, tool: str, default: Severity | None) -> Observation:
    title, _, detail = entry.required_text("message").partition("\n")
    location = entry.child("location")
    span = location.child("range")
    line, end_line = line_range(span.child("start").line("line"), span.child("end").line("line"))
    severity = entry.choice(_SEVERITIES, "severity") or default
    related = [other.child("location") for other in entry.children("related_locations")]
    observation = Observation(
        index=index,
        title=title.strip(),
        detail=detail.strip(),
        fix="\n".join(suggestion.text("text") for suggestion in entry.children("suggestions")).strip(),
        path=location.text("path") or None,
        line=line,
        end_line=end_line,
        flow=[
            Spot(path=other.text("path"), line=other.child("range").child("start").line("line"))
            for other in related
            if other.text("path")
        ],
        severity=severity or Severity.MINOR,
        severity_unknown=severity is None,
        rule=entry.child("code").text("value"),
        defect=defects.of_analyser(entry.child("code").text("value")[:200]),
    )
    return analysers.as_meant(tool, observation)
