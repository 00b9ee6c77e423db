"""What compilers and many linters print: `path:line:column: message`, one to a line."""

import re

from reviews.errors import FailedReport
from reviews.formats.reports import analysers
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.matching import defects
from reviews.rules.record.report import Observation, Report
from reviews.rules.text import shorten
from reviews.rules.vocabulary import Severity

_LINE = re.compile(
    r"(?:vet: )?(?P<path>(?:[A-Za-z]:)?[^\s:*#>-][^:\n]{0,500}?)"
    r"(?::(?P<line>\d{1,9})(?::\d+){0,3}:|\((?P<bracketed>\d{1,9})(?:,\d+)*\) ?:) +(?P<message>\S.*)"
)
_SEVERITY = re.compile(r"(?i)(fatal error|error|warning|note|info|style|help|[CRWEFI])(?:\[(\w+)\]| (\w+\d))?: +")
_SEVERITIES = {
    **dict.fromkeys(("fatal error", "error", "e", "f"), Severity.MAJOR),
    **dict.fromkeys(("warning", "w"), Severity.MINOR),
}
_RULE = re.compile(r"\[(-?[\w./=-]+)\]$|\(([A-Z]+\d+)\)$|^(?:\[Correctable\] )?([A-Z]\w+/\w+):|^([A-Z]{1,4}\d{3,4})\b")
_FAILURE = re.compile(r"(?i)(\S+: )?(error|fatal|panic)\b(?!: (could not compile|aborting due))|Traceback|Killed|Segm")
_SUMMARY = re.compile(
    r"(?i)#|\S*:? ?(found )?\d+ (error|warning|issue|problem|file|offense)|(warning|error): |make|\$ |.*: In "
)


def looks_like_lines(text: str) -> bool:
    """Prose may name a place too, but not in most of its lines."""
    lines = [line for line in text[:20_000].split("\n") if line[:1].strip()]
    placed = sum(bool(_LINE.match(line)) for line in lines)
    return placed > 0 and placed > sum(not (_LINE.match(line) or _SUMMARY.match(line)) for line in lines)


def read_lines(text: str, limits: Limits) -> Report:
    entries: list[tuple[re.Match[str], list[str]]] = []
    for line in text.split("\n"):
        found = _LINE.match(line.rstrip())
        explains = found and entries and found["message"].startswith("note: ") and not _RULE.search(line.rstrip())
        if found and not explains:
            entries.append((found, []))
            check_count(len(entries), limits)
        elif not found and _FAILURE.match(line):
            raise FailedReport(f"The tool says that it failed: {shorten(line, 300)}")
        elif entries and (found or line[:1].isspace()):
            entries[-1][1].append(line.strip())
    findings = [_observation(index, *entry) for index, entry in enumerate(entries)]
    return Report(format="lines", analyser=True, findings=findings)


def _observation(index: int, found: re.Match[str], more: list[str]) -> Observation:
    message = found["message"]
    graded = _SEVERITY.match(message)
    title = message[graded.end() :] if graded else message
    named = _RULE.search(title[-200:]) or _RULE.match(title)
    rule = (graded and (graded[2] or graded[3])) or (named[named.lastindex or 0] if named else "")
    seen = Observation(
        index=index,
        title=title.strip() or message,
        detail="\n".join(more[:20]).strip(),
        path=found["path"].strip(),
        line=int(found["line"] or found["bracketed"]) or None,
        severity=_SEVERITIES.get(graded[1].lower(), Severity.NIT) if graded else Severity.MINOR,
        severity_unknown=not graded,
        rule=rule,
        defect=defects.of_analyser(rule),
    )
    return analysers.as_meant("", seen)
