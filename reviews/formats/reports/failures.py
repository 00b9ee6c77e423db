"""Reports that are well formed, and say that the review did not happen."""

import re
from collections.abc import Iterable

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports import spellings
from reviews.formats.reports.entry import Entry, as_number, as_text, spelling
from reviews.rules.text import shorten

_STOPPED = re.compile(
    r"error|timeout|timed_out|crash|abort|cancel|rate_limit|skip|incomplete|partial|interrupt|killed|fatal|refus"
    r"|not_run|not_reviewed|pending|running|in_progress|queued|unavailable|quota"
)
_ERROR_KEYS = ("error", "error_message", "exception", "traceback", "fatal_error", "golang_errors", "parse_errors")
_WHAT = r"(?:diff|patch|code|source code|changes?|changeset|files?|pull request|pr|repository)"
_THE = r"(?:the |this |any |a |your |its )?(?:(?:actual|provided|given|supplied|attached|changed|git|code) ){0,2}"
# "The code that calls it" and "the file config.py" are something beside the change.
_WHOLE = (
    r"(?=\s*(?:$|[.,;:!)–—-](?!\w)|(?:so|and|because|since|to review|for review|you|itself|here|provided"
    r"|or (?:was|the (?:diff|code)|missing|empty)|in (?:the|your) (?:prompt|message|request))\b))"
)
_BLIND = re.compile(
    rf"\b(?:diff|patch|changeset|(?:the|this) (?:change|pull request|pr))(?: (?:provided|given|supplied|you \w+))? "
    rf"(?:is|was|appears|seems)(?: to be)? (?:completely |entirely )?"
    rf"(?:empty|blank|missing|unavailable|not (?:provided|included|attached|available|visible|shown)){_WHOLE}"
    rf"|(?:^|[.:] |\b(?:received|got|given) an )empty (?:diff|patch)\b"
    rf"|\bno (?:code |actual )?{_WHAT}(?: or \w+)?(?: content)? (?:(?:was|were|is|are|has been|have been) )?"
    rf"(?:provided|supplied|attached|given|received|shared|available|visible|to review){_WHOLE}"
    rf"|\b(?:can ?not|can't|could not|couldn't|unable to|not able to|do not|don't|did not|didn't|failed to|no) "
    rf"(?:see|view|access|read|open|fetch|retrieve|load|receive|review|(?:have )?access to) "
    rf"{_THE}{_WHAT}(?: contents?| changes)?{_WHOLE}"
    rf"|\bplease (?:provide|share|paste|send|attach) {_THE}{_WHAT}{_WHOLE}"
    rf"|\b(?:there is|there's|there was) (?:no diff\b|nothing to review{_WHOLE})",
    re.I | re.M,
)


def refuse_failure(top: Entry) -> None:
    if top.flag("truncated", "incomplete") or top.word("finish_reason", "stop_reason") in ("length", "max_tokens"):
        raise MalformedReport("The report says that it is cut off.")
    # golangci-lint, for one, keeps its error a level down.
    inner = [
        top.child(key) for key in ("report", "meta", "metadata", "run", "result") if isinstance(top.get(key), dict)
    ]
    error = next(filter(None, map(_error, (top, *inner))), "")
    has_findings = any(top.get(key) for key in spellings.FINDINGS_KEYS)
    stopped = _STOPPED.match(top.word("status")) or top.word("finish_reason", "stop_reason") in (
        "refusal",
        "content_filter",
    )
    stopped = stopped or top.flag("is_error") or "true" in (top.word("skipped"), top.word("timed_out"))
    stopped = stopped or "false" in (top.word("completed"), top.word("complete"), top.word("reviewed"))
    # Beside findings, "failed" is the reviewer's verdict on the change. Without any, it is about the reviewer.
    doubtful = top.word("status") in ("failed", "failure") or "false" in (top.word("success"), top.word("ok"))
    doubtful = (
        doubtful or top.word("failed") == "true" or any(as_number(top.get(key)) for key in ("errors", "exit_code"))
    )
    if error or stopped or (doubtful and not has_findings):
        cause = error or top.text("result", "message", "summary", "status", "subtype")
        raise FailedReport(f"The report says that its tool failed: {shorten(cause, 500) or 'no cause is given'}")


def refuse_blind(said: Iterable[str]) -> None:
    """A model that was shown nothing often says so, and adds an empty list of findings."""
    for text in said:
        if found := _BLIND.search(text[:4000].replace("’", "'")):
            words = shorten(" ".join(text[max(0, found.start() - 60) :].split()), 200)
            raise FailedReport(f"The reviewer says that it has not read the change: {words}")


def _error(entry: Entry) -> str:
    for key in (*_ERROR_KEYS, "errors"):
        value = entry.get(key)
        text = as_text(value.get("message") or value if isinstance(value, dict) else value) if value else ""
        # A number under `errors` counts findings.
        if text and spelling(text[:80]) not in ("false", "none", "0") and not (key == "errors" and as_number(value)):
            return text
    return ""
