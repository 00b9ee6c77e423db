"""The native report, and JSON or YAML that says the same in other spellings."""

import re

from reviews.errors import MalformedReport
from reviews.formats.reports import analysers, answers, spellings
from reviews.formats.reports.confidence import Scale
from reviews.formats.reports.entry import Entry, as_number, as_text, spelling
from reviews.formats.reports.failures import refuse_blind, refuse_failure
from reviews.formats.reports.observations import read_observation
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.record.report import Observation, Report, Usage
from reviews.rules.text import shorten
from reviews.rules.vocabulary import Role, Severity, Vote

_NEEDED = {
    Role.SCORER: ("scores", "issues"),
    Role.VERIFIER: ("rulings",),
    Role.ADJUDICATOR: ("rulings",),
    Role.GATE: spellings.CRITERIA_KEYS,
    Role.FIXER: spellings.ANSWER_KEYS,
}
_VOTE = ("vote", "verdict", "adjudication", "adherence")
_SUMMARY = ("summary", "one_line_recommendation", "recommendation", "rationale", "reason")
_OTHER_LIST = re.compile(
    r"(?!resolved|fixed|addressed|dismissed|dropped|filtered|prior|previous|settled|known|suppressed|related|linked)"
    r"(?:\w+_)?(?:findings|issues|concerns|problems|blockers|bugs|defects|vulnerabilities|violations|failures)"
    r"|blocking|critical|major|must_fix|unresolved_\w+"
)
# A linter's own JSON would lose its places or its severities here.
_LINTER_REPORT_KEYS = frozenset(("golang_errors", "gosec_version", "audit_report_version", "paging"))
_LINTER_KEYS = frozenset(
    ("noqa_row", "check_name", "messages", "message_id", "from_linter", "secret", "text_range", "rule_names", "pos")
)
_ASK_FOR_SARIF = "This looks like a tool's own JSON, which is not read. Ask the tool for SARIF or rdjson."
# Programs count columns and name rules by a code. Models and people seldom do.
_PROGRAMS_KEYS = frozenset(
    ("column", "col", "start_column", "end_column", "character", "rule_id", "check_id", "linter")
)
_CLEAN_LINTERS = ({"comments"}, {"issues", "errors"})  # all that ShellCheck and TFLint print of a clean run


def read_native(top: Entry, limits: Limits, role: Role) -> Report:
    refuse_failure(top)
    _refuse_other_shapes(top, role)
    for key in spellings.ANSWER_KEYS:
        if isinstance(value := top.get(key), list):
            check_count(len(value), limits)
    vote = _vote(top, role)
    scored = list(top.children(*_NEEDED[Role.SCORER] if role is Role.SCORER else ("scores",)))
    entries = [] if role is Role.SCORER else _observation_entries(top, limits)
    findings = _findings(top, entries, vote)
    if role in (Role.REVIEWER, Role.GATE) and not any(found.severity.serious for found in findings):
        said = [value for value in top.fields.values() if isinstance(value, str)]
        refuse_blind(
            [
                *said,
                *(
                    text
                    for found in findings
                    if len(findings) == 1 and not found.line
                    for text in (found.title, found.detail)
                ),
            ]
        )
    by_program = role is Role.REVIEWER and not vote and _is_a_programs(top, entries)
    return Report(
        reviewer=_name(top),
        analyser=by_program,
        reads=analysers.reads(_name(top)) if by_program else None,
        unread=[as_text(path) for path in top.items("unread")],
        revision=top.text("revision"),
        vote=vote,
        summary=top.text(*_SUMMARY),
        confidence=Scale([top]).read(top) if top.get("confidence") is not None else None,
        findings=findings,
        audit=[answers.audit_answer(entry) for entry in top.children("audit")],
        criteria=answers.criteria(list(top.children(*spellings.CRITERIA_KEYS))),
        scores=answers.scores(scored),
        rulings=answers.rulings(
            list(top.children("rulings")), clears_the_change=vote is Vote.MERGE or not top.word(*_VOTE)
        ),
        test_quality=_test_quality(top),
        escalate=bool(top.flag("escalate")) or top.word(*_VOTE) in spellings.ESCALATIONS,
        coverage_plausible=top.flag("coverage_plausible"),
        scope_overflow=[as_text(path) for path in top.items("scope_overflow")],
        usage=read_usage(top.child("usage")) if isinstance(top.get("usage"), dict) else None,
    )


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


def _refuse_other_shapes(top: Entry, role: Role) -> None:
    if not _LINTER_REPORT_KEYS.isdisjoint(top.fields) or ("issues" in top and isinstance(top.get("report"), dict)):
        raise MalformedReport(_ASK_FOR_SARIF)
    needed = _NEEDED.get(role, spellings.FINDINGS_KEYS)
    if not any(isinstance(top.get(key), list) for key in needed):
        if "results" in top and role is Role.REVIEWER:
            raise MalformedReport(f"The report has no 'findings'. {_ASK_FOR_SARIF}")
        present = [key for key in needed if key in top]
        raise top.fault("a list ([] if there are none)", *present) if present else top.lacks(needed[0])


def _vote(top: Entry, role: Role) -> Vote | None:
    if top.word(*_VOTE) in spellings.NO_VOTES:
        return None
    if top.word(*_VOTE) in spellings.ESCALATIONS and role is not Role.REVIEWER:
        return None
    return top.choice(spellings.VOTES, *_VOTE) or spellings.VOTES.get(top.word("decision", "recommendation"))


def _observation_entries(top: Entry, limits: Limits) -> list[tuple[str, Entry]]:
    """Every list that holds findings is read, so that an empty `findings` cannot hide a full `security_issues`."""
    keys = [key for key in spellings.FINDINGS_KEYS if key != "comments" or isinstance(top.get(key), list)]
    keys += [
        key for key in top.fields if key not in keys and isinstance(top.get(key), list) and _OTHER_LIST.fullmatch(key)
    ]
    check_count(sum(len(top.items(key)) for key in keys), limits)
    entries = [
        (key, Entry({"title": item} if isinstance(item, str) else item, f"{key}[{number}]"))
        for key in keys
        for number, item in enumerate(top.items(key))
    ]
    if any("title" not in entry and not _LINTER_KEYS.isdisjoint(entry.fields) for _, entry in entries):
        raise MalformedReport(_ASK_FOR_SARIF)
    return entries


def _findings(top: Entry, entries: list[tuple[str, Entry]], vote: Vote | None) -> list[Observation]:
    scale, findings = Scale(entry for _, entry in entries), []
    content = vote is Vote.MERGE or top.word(*_VOTE).startswith("minor")
    for index, (key, entry) in enumerate(entries):
        # Only the native format promises that a finding with no severity is a minor.
        native = key == "findings" and "title" in entry
        unstated = spellings.severity_of_list(key) or (Severity.MINOR if native or content else None)
        findings.append(read_observation(entry, index, scale, unstated, native=native))
    if top.word("adherence") in ("fail", "failed") and not any(found.severity.serious for found in findings):
        title = "The change fails the check of the written rules"
        findings.append(
            Observation(index=len(findings), title=title, detail=top.text(*_SUMMARY), severity=Severity.BLOCKER)
        )
    return findings


def _is_a_programs(top: Entry, entries: list[tuple[str, Entry]]) -> bool:
    """Whether some linter's JSON happens to read as a report. It must not count as having read every language."""
    if not entries:
        return set(top.fields) in _CLEAN_LINTERS
    return all("title" not in entry and not _PROGRAMS_KEYS.isdisjoint(entry.fields) for _, entry in entries)


def _test_quality(top: Entry) -> dict[str, str]:
    if not isinstance(grades := top.get("test_quality"), dict):
        return {"overall": as_text(grades)} if grades else {}
    return {spelling(as_text(layer)[:80]): as_text(grade) for layer, grade in grades.items() if grade}
