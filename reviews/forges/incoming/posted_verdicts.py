"""Reading a verdict back from the comment that it was posted as."""

import re
from dataclasses import dataclass, field

from reviews.forges.outgoing.review_text import marker_of
from reviews.formats.reports.spellings import SEVERITIES
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import SECURITY, Outcome, Route, Severity

_SEAT = re.compile(r"seat: (\w+/\d{1,10})(?:#([1-9]\d{0,2}))?( +(?:—|–|--?) +VOID\b.*)?")
_VERDICT = re.compile(r"(#{2,3}) Verdict: *(.*)")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_ID = r"[isv]\d{1,4}-F\d{1,6}"
_FINDING = re.compile(rf"(?:[-*] +|#+ +)?\**({_ID})\**:? +[(\[](\w+)([^)\]]*)[)\]]\**:? +(.+)")
_AUDIT = re.compile(rf"[-*] +\**({_ID})\**:? +(accepted|refused|not accepted)\b.*")
_PLACE = re.compile(r"`([^`]+?)(?::([1-9]\d{0,8})(?:-([1-9]\d{0,8}))?)?`")
_RAISERS = re.compile(r" · \d+ of \d+[^·(]*\(([^)]+)\)")
_RECORD = re.compile(r"- [^`]*, `(?:(#\d{1,9})|[^`]+)` at `(?:\w+\.\.)?([0-9a-f]{7,64})`")
_REVISION = re.compile(r"\W*(?:revision|head|commit)\W+([0-9a-f]{7,64})\b.*", re.IGNORECASE)
_OUTCOMES = {
    "approve": Outcome.APPROVED,
    "comment": Outcome.COMMENTED,
    "changes": Outcome.CHANGES_REQUESTED,
    "request": Outcome.CHANGES_REQUESTED,
    "escalat": Outcome.ESCALATED,
}
_ROUTES = {
    **dict.fromkeys(("ticket", "follow-up"), Route.TICKET),
    **dict.fromkeys(("inline", "small"), Route.INLINE_FIX),
    "deferred": Route.DEFER,
    "dropped": Route.DROP,
}


@dataclass
class PostedFinding:
    id: str
    seen: Observation
    route: Route
    in_scope: bool
    raised_by: list[str]


@dataclass
class PostedVerdict:
    seat: str  # without its generation
    generation: int
    void: bool
    outcome: Outcome | None = None
    head: str = ""
    round: int = 0
    artifact: str = ""
    triaged: bool = False
    left_out: int = 0
    findings: dict[str, PostedFinding] = field(default_factory=dict)
    audit: dict[str, bool] = field(default_factory=dict)


def read_verdict(body: str, *, formal: bool) -> PostedVerdict | None:
    """None unless a seat line stands in its place: right after the verdict's heading, or first in a formal review."""
    lines = _unquoted(body)
    at = next((at for at, line in enumerate(lines) if _VERDICT.fullmatch(line)), None)
    heading = _VERDICT.fullmatch(lines[at]) if at is not None else None
    places = [*(lines[:1] if formal else []), *(lines[at + 1 : at + 2] if at is not None else [])]
    seat = next(filter(None, map(_SEAT.fullmatch, places)), None)
    if seat is None:
        return None
    verdict = PostedVerdict(seat[1], int(seat[2] or 1), bool(seat[3]))
    words = re.sub(r"^\W+", "", heading[2]).lower() if heading else ""
    verdict.outcome = next((outcome for start, outcome in _OUTCOMES.items() if words.startswith(start)), None)
    verdict.head = marker.head if (marker := marker_of(body)) else ""
    section = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if found := _FINDING.fullmatch(line):
            _add_finding(verdict, found, following, section)
        elif line.startswith("#"):
            section = line.lstrip("# ").lower()
        else:
            _add_fact(verdict, line, section)
    return verdict


def has_verdict_heading(body: str) -> bool:
    return any(map(_VERDICT.fullmatch, _unquoted(body)))


def _unquoted(body: str) -> list[str]:
    """Without blank lines. A quote or a fence leaves a mark, so that the line after it is not taken for the next."""
    lines, fence = [], ""
    for line in body.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"):
        mark = _FENCE.match(line)
        if fence:
            fence = "" if mark and line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
        elif mark or line.lstrip().startswith(">"):
            fence = mark[1] if mark else ""
            lines.append(">")
        elif line.strip():
            lines.append(line.rstrip())
    return lines


def _add_finding(verdict: PostedVerdict, found: re.Match[str], following: str, section: str) -> None:
    title, _, facts = found[4].partition(" · ")
    facts = facts or (following if " scope" in following and not _FINDING.fullmatch(following) else "")
    place = _PLACE.match(facts)
    severity = SEVERITIES.get(found[2].lower(), Severity.MINOR)
    seen = Observation(
        title=_plain(title),
        severity=severity,
        severity_unknown=found[2].lower() not in SEVERITIES,
        category=SECURITY if "security" in found[3] else "",
        path=place[1] if place else None,
        line=int(place[2]) if place and place[2] else None,
        end_line=int(place[3]) if place and place[3] else None,
    )
    owed = severity.serious or seen.severity_unknown or section.startswith(("revision request", "must fix", "features"))
    route = _ROUTES.get(section.split(" ")[0], Route.FEATURE if owed else Route.INLINE_FIX)
    raisers = _RAISERS.search(facts)
    names = [_plain(name)[:100] for name in raisers[1].split(", ")] if raisers else []
    verdict.findings.setdefault(found[1], PostedFinding(found[1], seen, route, "out of scope" not in facts, names))


def _add_fact(verdict: PostedVerdict, line: str, section: str) -> None:
    if answer := _AUDIT.fullmatch(line):
        verdict.audit[answer[1]] = answer[2] == "accepted"
    elif shortened := re.match(r"\*Shortened to fit: ([\d,]{1,9}) finding", line):
        verdict.left_out = int(shortened[1].replace(",", "") or 0)
    elif section == "decisions" and re.match(r"- \S+ (?:accepted|amended) ", line):
        verdict.triaged = True
    elif section == "record" and (record := _RECORD.match(line)):
        verdict.artifact, verdict.head = record[1] or "", verdict.head or record[2]
    elif section == "record" and (number := re.match(r"- Round (\d{1,4}) ", line)):
        verdict.round = int(number[1])
    elif revision := _REVISION.fullmatch(line):
        verdict.head = verdict.head or revision[1].lower()


def _plain(text: str) -> str:
    return re.sub(r"\\(\W|_)", r"\1", text).replace("\u200b", "").replace("&#96;", "`").strip()
