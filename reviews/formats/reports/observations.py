"""One finding of a JSON or YAML report, in whichever spelling."""

import re

from reviews.formats.reports import analysers, spellings
from reviews.formats.reports.confidence import Scale
from reviews.formats.reports.entry import Entry, as_number
from reviews.rules.matching import defects
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import SECURITY, Severity, highest

TITLE = ("title", "message", "summary", "issue", "concern", "problem", "description", "text", "comment", "body")
_RULE = ("rule", "rule_id", "rule_ref", "test_or_grep")
_DETAIL = ("detail", "details", "description", "explanation", "body", "message", "reason", "rationale")
_PATH = ("path", "file", "filename", "file_path", "filepath", "file_name")
_LINE = ("line", "start_line", "line_number", "line_start", "lineno", "lines", "line_range", "row")
_CATEGORY = ("category", "type", "kind", "categories", "tags")
_GRADES = ("priority", "impact", "risk", "criticality", "importance", "issue_severity")
_LINES = re.compile(r"L?(\d{1,9})(?:\s*[-–:,\n]\s*L?(\d{1,9}))?", re.ASCII)
_PLACE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?::\d+)?(?:[-–]L?(\d{1,9}))?", re.ASCII)
# The remark's first clause says so. Further on, it is mostly a question: "..., so check that this is intentional".
_DEFENDS = re.compile(
    r"(?:(?:[\w`'.()]+ ){1,8}(?:is|are|looks|seems) |it's )?(?:intentional|deliberate|by design|on purpose"
    r"|a false positive|not an? (?:bug|issue|problem))\b",
    re.I,
)
_HEDGES = re.compile(
    r"\b(?:but|however|yet|if|whether|unless|(?:al)?though|should|must|needs?|assum\w+|claims?|says"
    r"|verify|confirm|check|(?:en)?sure|clarify|consider|please|may|might|could)\b|\?",
    re.I,
)


def read_observation(entry: Entry, index: int, scale: Scale, unstated: Severity | None, *, native: bool) -> Observation:
    """`unstated` is the severity of a finding that gives none, or None where that cannot be told."""
    # A check of written rules may name the broken rule and no more.
    title_keys = (*TITLE, "finding", "rule_ref", "test_or_grep") if not native else TITLE
    title = entry.required_text(*title_keys)
    if isinstance(entry.get(*title_keys), dict | list | bool):
        raise entry.fault("text", *title_keys)
    title_key = entry.key(*title_keys)
    path, line, end_line = read_place(entry)
    severity = _severity(entry, unstated, native=native)
    detail = entry.text(*(key for key in _DETAIL if key != title_key))
    if severity is None and (said := entry.text("severity", "level", *_GRADES)):
        detail = f"{detail}\nIts severity was given as: {said[:80]}".strip()
    dissent = _dissents(entry, title, severity)
    return Observation(
        index=index,
        title=title,
        detail=detail,
        evidence=entry.text("evidence", "assertion", "failing_assertion", "test_or_grep", "snippet", "excerpt"),
        fix=entry.text("fix", "suggestion", "suggested_fix", "recommendation", "remediation"),
        path=path,
        line=line,
        end_line=end_line,
        quote=entry.text("quote", "existing_code"),
        defect=entry.text("defect")[:100] or _analysers_defect(entry),
        package=entry.text("package")[:200],
        severity=severity or Severity.MINOR,
        severity_unknown=severity is None and not dissent,
        category=_category(entry),
        confidence=scale.read(entry),
        # An unknown tag or class is none, which the policies that need one send back for retagging.
        tag=spellings.TAGS.get(entry.word("tag")),
        finding_class=spellings.CLASSES.get(entry.word("class", "finding_class")),
        back_in_scope=entry.choice(spellings.BACK_IN_SCOPE, "back_in_scope") if _claims_scope(entry) else None,
        rule=entry.text(*_RULE),
        must_fix=bool(entry.flag("must_fix")),
        finding=entry.text("finding") if title_key != "finding" else "",
        criterion=entry.line("criterion"),
        dissent=dissent,
    )


def _analysers_defect(entry: Entry) -> str:
    cwes = [f"CWE-{number}" for number in re.findall(r"\d+", entry.text("cwe", "cwe_id")[:200])]
    return defects.of_analyser(entry.text(*_RULE)[:200], cwes)


def read_place(entry: Entry) -> tuple[str | None, int | None, int | None]:
    if not entry.get(*_PATH) and isinstance(entry.get("location"), dict):
        entry = entry.child("location")
    if isinstance(entry.get(*_PATH), dict | list):
        raise entry.fault("one path", *_PATH)
    path = "" if isinstance(entry.get(*_PATH, "location"), dict | list) else entry.text(*_PATH, "location")
    line, end_line = None, entry.line("end_line", "line_end")
    if len(path) < 5000 and (place := _PLACE.fullmatch(path)):
        path, line, end_line = place[1], int(place[2]), end_line or int(place[3] or 0)
    if isinstance(entry.get(*_LINE), str | list) and (lines := _LINES.fullmatch(entry.text(*_LINE))):
        line, end_line = int(lines[1]), end_line or int(lines[2] or 0)
    elif entry.get(*_LINE) not in (None, [], "N/A", "n/a"):
        line = entry.line(*_LINE)
    return path or None, *line_range(line, end_line)


def line_range(first: int | None, last: int | None) -> tuple[int | None, int | None]:
    if first and last:
        return min(first, last), max(first, last)
    return first or last or None, None


def _severity(entry: Entry, unstated: Severity | None, *, native: bool) -> Severity | None:
    """The highest that the finding gives itself. A `priority` or the like counts only where it has no `severity`."""
    floors = [Severity.BLOCKER for key in ("blocking", "blocker", "is_blocking") if entry.word(key) in ("true", "yes")]
    floor = analysers.security_floor(as_number(entry.get("security_severity", "cvss", "cvss_score")), "")
    floors += [floor] if floor.serious else []
    if native and entry.word("severity"):
        stated = entry.choice(spellings.SEVERITIES, "severity")
    elif word := entry.word("severity", "level"):
        stated = spellings.SEVERITIES.get(word)
    elif grades := [
        spellings.SEVERITIES[word] for key in (*_GRADES, "type") if (word := entry.word(key)) in spellings.SEVERITIES
    ]:
        stated = highest(grades)
    else:
        # An `impact` may be a sentence, which grades nothing. A word or a number is a grade on an unknown scale.
        stated = None if any(word and "_" not in word for word in map(entry.word, _GRADES)) else unstated
    return highest([*floors, stated or Severity.NIT]) if floors else stated


def _category(entry: Entry) -> str:
    names = [name for key in _CATEGORY if key in entry for name in entry.text(key).split("\n")[:20]]
    if entry.get("cwe", "cwe_id", "cve", "owasp") or any(spellings.category(name) == SECURITY for name in names):
        return SECURITY
    return spellings.category(entry.text("category", "type"))


def _dissents(entry: Entry, title: str, severity: Severity | None) -> bool:
    """A dissent raises nothing. So a blocker never is one, and mere wording makes one only of a small, plain remark."""
    if entry.flag("dissent") or entry.word("stance", "type", "category") in ("dissent", "disagree"):
        return severity is not Severity.BLOCKER
    if (severity and severity.serious) or entry.flag("dissent") is False or not _DEFENDS.match(title, 0, 300):
        return False
    return not _HEDGES.search(f"{title} {entry.text(*_DETAIL)}")


def _claims_scope(entry: Entry) -> bool:
    return entry.word("back_in_scope") not in ("false", "no", "none", "n/a")
