"""The native report, and JSON or YAML that says the same in other spellings."""

import re

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports import spellings
from reviews.formats.reports.confidence import Scale
from reviews.formats.reports.entry import Entry, as_number, as_text, spelling
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.record.report import (
    AuditAnswer,
    CriterionAnswer,
    Evidence,
    Observation,
    Report,
    Ruling,
    Score,
    Usage,
)
from reviews.rules.text import shorten
from reviews.rules.vocabulary import Role, Severity, Vote

_NEEDED = {
    Role.SCORER: ("scores",),
    Role.ADJUDICATOR: ("rulings",),
    Role.GATE: ("criteria",),
    Role.FIXER: spellings.ANSWER_KEYS,
}
_TITLE = ("title", "message", "summary", "issue", "concern", "problem", "description", "text", "comment", "body")
_DETAIL = ("detail", "details", "description", "explanation", "body", "message", "reason", "rationale")
_PATH = ("path", "file", "filename", "file_path", "filepath", "file_name")
_LINE = ("line", "start_line", "line_number", "line_start", "lineno", "lines", "line_range", "row")
_FINDING = ("finding", "id", "finding_id")
_LINES = re.compile(r"L?(\d{1,9})(?:\s*[-–:,\n]\s*L?(\d{1,9}))?", re.ASCII)
_PLACE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?::\d+)?(?:[-–]L?(\d{1,9}))?", re.ASCII)
# Linters' own JSON would lose its lines here, and count as having read every language.
_LINTER_KEYS = frozenset(("noqa_row", "check_name", "messages", "message_id", "from_linter"))
_ASK_FOR_SARIF = "This looks like a linter's own JSON, which is not read. Ask the tool for SARIF or rdjson."
_FAILED = ("error", "errored", "timeout", "timed_out", "crashed", "aborted", "cancelled", "rate_limited")


def read_native(top: Entry, limits: Limits, role: Role) -> Report:
    refuse_failure(top)
    needed = _NEEDED.get(role, spellings.FINDINGS_KEYS)
    if not any(isinstance(top.get(key), list) for key in needed):
        if "results" in top and role is Role.REVIEWER:
            raise MalformedReport(f"The report has no 'findings'. {_ASK_FOR_SARIF}")
        present = [key for key in needed if key in top]
        raise top.fault("a list ([] if there are none)", *present) if present else top.lacks(needed[0])
    for key in spellings.ANSWER_KEYS:
        if isinstance(value := top.get(key), list):
            check_count(len(value), limits)
    entries = _observation_entries(top, limits)
    if entries and "title" not in entries[0] and not _LINTER_KEYS.isdisjoint(entries[0].fields):
        raise MalformedReport(_ASK_FOR_SARIF)
    scale = Scale(entries)
    return Report(
        reviewer=_name(top),
        revision=top.text("revision"),
        vote=_vote(top),
        summary=top.text("summary"),
        confidence=Scale([top]).read(top) if top.get("confidence") is not None else None,
        findings=[_observation(entry, index, scale) for index, entry in enumerate(entries)],
        audit=[_audit_answer(entry) for entry in top.children("audit")],
        criteria=[_criterion(entry) for entry in top.children("criteria")],
        scores=_scores(list(top.children("scores"))),
        rulings=[_ruling(entry) for entry in top.children("rulings")],
        test_quality=_test_quality(top),
        escalate=bool(top.flag("escalate")),
        coverage_plausible=top.flag("coverage_plausible"),
        scope_overflow=[as_text(path) for path in top.items("scope_overflow")],
        usage=read_usage(top.child("usage")) if isinstance(top.get("usage"), dict) else None,
    )


def refuse_failure(top: Entry) -> None:
    if top.flag("truncated", "incomplete") or top.word("finish_reason", "stop_reason") in ("length", "max_tokens"):
        raise MalformedReport("The report says that it is cut off.")
    error = top.get("error") if top.word("error") not in ("false", "none") else None
    if isinstance(error, dict):
        error = error.get("message") or error
    # Beside findings, "failed" is the reviewer's verdict on the change. Without any, it is about the reviewer.
    doubtful = top.get("errors") or top.word("status") in ("failed", "failure", "skipped", "incomplete")
    doubtful = doubtful or "false" in (top.word("success"), top.word("ok"))
    has_findings = any(top.get(key) for key in spellings.FINDINGS_KEYS)
    if error or top.flag("is_error") or top.word("status") in _FAILED or (doubtful and not has_findings):
        cause = as_text(error or None) or top.text("errors", "result", "message", "summary", "status", "subtype")
        raise FailedReport(f"The report says that its tool failed: {shorten(cause, 500) or 'no cause is given'}")


def read_usage(entry: Entry) -> Usage:
    """A figure that makes no sense is unknown; it does not cost the review."""

    def figure(*keys: str) -> float | None:
        number = as_number(entry.get(*keys))
        return number if number is not None and 0 <= number < 2**31 else None

    tokens_in, tokens_out = figure("input_tokens", "prompt_tokens"), figure("output_tokens", "completion_tokens")
    cached = sum(figure(key) or 0 for key in ("cache_read_input_tokens", "cache_creation_input_tokens"))
    return Usage(
        model=entry.text("model")[:200] or None,
        input_tokens=None if tokens_in is None else int(tokens_in + cached),
        output_tokens=None if tokens_out is None else int(tokens_out),
        cost=figure("cost", "total_cost_usd"),
    )


def _name(top: Entry) -> str:
    key = top.key("reviewer", "tool")
    return shorten(top.child(key).text("name") if isinstance(top.get(key), dict) else top.text(key), 100)


def _vote(top: Entry) -> Vote | None:
    # "comment" is the forges' word for casting no vote.
    if top.word("vote", "verdict") in ("comment", "commented", "abstain", "none"):
        return None
    return top.choice(spellings.VOTES, "vote", "verdict")


def _observation_entries(top: Entry, limits: Limits) -> list[Entry]:
    """Every spelling is read, so that an empty `findings` cannot hide a full `issues`."""
    keys = [key for key in spellings.FINDINGS_KEYS if key != "comments" or isinstance(top.get(key), list)]
    check_count(sum(len(top.items(key)) for key in keys), limits)
    return [
        Entry({"title": item} if isinstance(item, str) else item, f"{key}[{number}]")
        for key in keys
        for number, item in enumerate(top.items(key))
    ]


def _observation(entry: Entry, index: int, scale: Scale) -> Observation:
    title = entry.required_text(*_TITLE)
    if isinstance(entry.get(*_TITLE), dict | list | bool):
        raise entry.fault("text", *_TITLE)
    title_key = entry.key(*_TITLE)
    path, line, end_line = _place(entry)
    severity = entry.choice(spellings.SEVERITIES, "severity", "level")
    return Observation(
        index=index,
        title=title,
        detail=entry.text(*(key for key in _DETAIL if key != title_key)),
        evidence=entry.text("evidence", "snippet"),
        fix=entry.text("fix", "suggestion", "suggested_fix", "recommendation", "remediation"),
        path=path,
        line=line,
        end_line=end_line,
        severity=severity or spellings.SEVERITIES.get(entry.word("priority"), Severity.MINOR),
        category=spellings.category(entry.text("category", "type")),
        confidence=scale.read(entry),
        # An unknown tag or class is none, which the policies that need one send back for retagging.
        tag=spellings.TAGS.get(entry.word("tag")),
        finding_class=spellings.CLASSES.get(entry.word("class", "finding_class")),
        back_in_scope=entry.choice(spellings.BACK_IN_SCOPE, "back_in_scope") if _claims_scope(entry) else None,
        rule=entry.text("rule", "rule_id"),
        must_fix=bool(entry.flag("must_fix")),
        finding=entry.text("finding"),
        criterion=entry.line("criterion"),
    )


def _claims_scope(entry: Entry) -> bool:
    return entry.word("back_in_scope") not in ("false", "no", "none", "n/a")


def _place(entry: Entry) -> tuple[str | None, int | None, int | None]:
    if not entry.get(*_PATH) and isinstance(entry.get("location"), dict):
        entry = entry.child("location")
    if isinstance(entry.get(*_PATH), dict | list):
        raise entry.fault("one path", *_PATH)
    path = entry.text(*_PATH, "location")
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


def _audit_answer(entry: Entry) -> AuditAnswer:
    if (accepted := entry.flag("accepted")) is None:
        raise entry.lacks("accepted")
    return AuditAnswer(finding=entry.required_text(*_FINDING), accepted=accepted, note=entry.text("note", "reason"))


def _criterion(entry: Entry) -> CriterionAnswer:
    if (number := entry.whole_number("number", "criterion", "id")) is None:
        raise entry.lacks("number")
    if isinstance(entry.get("evidence"), dict):
        cited = entry.child("evidence")
        path, line, _ = _place(cited)
        texts = {key: cited.text(key) for key in ("commit", "test", "rationale")}
        evidence, note = Evidence(path=path or "", line=line, **texts), entry.text("note", "reason")
    else:
        # Loose prose is a remark. As a rationale it would let "tests pass" count as evidence.
        evidence, note = Evidence(), entry.text("note", "reason", "evidence")
    status = entry.required_choice(spellings.STATUSES, "status")
    return CriterionAnswer(number=number, status=status, evidence=evidence, note=note)


def _scores(entries: list[Entry]) -> list[Score]:
    scale, scores = Scale(entries), []
    for entry in entries:
        if (confidence := scale.read(entry)) is None:
            raise entry.lacks("confidence")
        scores.append(Score(finding=entry.required_text(*_FINDING), confidence=confidence, reason=entry.text("reason")))
    return scores


def _ruling(entry: Entry) -> Ruling:
    ruling = entry.required_choice(spellings.RULINGS, "ruling", "verdict")
    return Ruling(finding=entry.required_text(*_FINDING), ruling=ruling, evidence=entry.text("evidence", "reason"))


def _test_quality(top: Entry) -> dict[str, str]:
    if not isinstance(grades := top.get("test_quality"), dict):
        return {"overall": as_text(grades)} if grades else {}
    return {spelling(as_text(layer)[:80]): as_text(grade) for layer, grade in grades.items() if grade}
