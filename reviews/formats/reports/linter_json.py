"""Two lists in JSON: Code Climate's issues, which GitLab calls a code quality report, and ESLint's own results."""

from typing import Any

from reviews.formats.reports import analysers
from reviews.formats.reports.entry import Entry
from reviews.formats.reports.observations import line_range
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.matching import defects
from reviews.rules.record.report import Observation, Report
from reviews.rules.vocabulary import SECURITY, Severity

_CODE_CLIMATE = {
    **dict.fromkeys(("blocker", "critical"), Severity.BLOCKER),
    "major": Severity.MAJOR,
    "minor": Severity.MINOR,
    "info": Severity.NIT,
}


def is_code_climate(value: Any) -> bool:
    entry = Entry(value if isinstance(value, dict) else {})
    is_placed = isinstance(entry.get("location"), dict)
    return is_placed and "description" in entry and ("check_name" in entry or "fingerprint" in entry)


def read_code_climate(values: list[Any], limits: Limits) -> Report:
    check_count(len(values), limits)
    issues = [Entry(value, f"issue {number}") for number, value in enumerate(values, 1)]
    issues = [issue for issue in issues if issue.word("type") != "measurement"]
    return Report(format="codeclimate", analyser=True, findings=[_issue(*pair) for pair in enumerate(issues)])


def _issue(index: int, issue: Entry) -> Observation:
    location, severity = issue.child("location"), _CODE_CLIMATE.get(issue.word("severity"))
    lines, positions = location.child("lines"), location.child("positions")
    line, end_line = line_range(*(lines.line(end) or positions.child(end).line("line") for end in ("begin", "end")))
    title, _, detail = issue.required_text("description").partition("\n")
    seen = Observation(
        index=index,
        title=title.strip(),
        detail=f"{detail}\n{issue.child('content').text('body')[:1_000]}".strip(),
        path=location.text("path") or None,
        line=line,
        end_line=end_line,
        severity=severity or Severity.MINOR,
        severity_unknown=severity is None,
        category=SECURITY if SECURITY in str(issue.get("categories")).lower() else "",
        rule=issue.text("check_name")[:200],
        defect=defects.of_analyser(issue.text("check_name")[:200]),
    )
    return analysers.as_meant(issue.text("engine_name"), seen)


def is_eslint(value: Any) -> bool:
    return isinstance(value, dict) and {"filePath", "messages"} <= value.keys()


def read_eslint(values: list[Any], limits: Limits) -> Report:
    files = [Entry(value, f"file {number}") for number, value in enumerate(values, 1)]
    check_count(sum(len(file.items("messages")) for file in files), limits)
    said = [(file.required_text("file_path"), message) for file in files for message in file.children("messages")]
    # A message without a rule says that the file does not parse, or is ignored.
    unread = [path for path, one in said if not one.text("rule_id") and "directive" not in one.text("message")]
    return Report(
        reviewer="ESLint",
        format="eslint",
        analyser=True,
        reads=analysers.reads("eslint"),
        analysed=[file.text("file_path") for file in files],
        unread=unread,
        findings=[_message(index, path, message) for index, (path, message) in enumerate(said)],
    )


def _message(index: int, path: str, message: Entry) -> Observation:
    line, end_line = line_range(message.line("line"), message.line("end_line"))
    seen = Observation(
        index=index,
        title=message.required_text("message"),
        path=path,
        line=line,
        end_line=end_line,
        severity=Severity.MINOR if message.get("severity") == 1 else Severity.MAJOR,
        rule=message.text("rule_id"),
        defect=defects.of_analyser(message.text("rule_id")[:200]),
    )
    return analysers.as_meant("eslint", seen)
