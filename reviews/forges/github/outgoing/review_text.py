"""A verdict as a review on GitHub: its text, its marker and its inline comments."""

import re
from typing import Any, NamedTuple

from reviews.formats.markdown import verdict_markdown
from reviews.formats.markdown_findings import finding_whole
from reviews.rules.changes.diff import FileDiff
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.vocabulary import Tag

BODY_LIMIT = 65_536
_ROOM_FOR_MARKER = 2_000
_INLINE_LIMIT = 6_000
_MARKER = re.compile(r"<!-- review-ledger (\w+) ([0-9a-f]+):(\d+) head=(\w*) findings=([\w,-]*) -->")


class Marker(NamedTuple):
    """The hidden last line of all that the ledger writes. Other people's text can never be that line."""

    kind: str  # verdict, update, finding, issue or retirement
    ledger: str
    round: int  # a round and its retries share it; of a retirement, its own id
    head: str = ""
    findings: tuple[str, ...] = ()  # those that it comments on inline, or files

    def after(self, text: str) -> str:
        ids = ",".join(self.findings)
        line = f"<!-- review-ledger {self.kind} {self.ledger}:{self.round} head={self.head} findings={ids} -->"
        return f"{_cut(text.rstrip(), BODY_LIMIT - len(line) - 2)}\n\n{line}"


def marker_of(body: str) -> Marker | None:
    found = _MARKER.fullmatch(body.rstrip().rpartition("\n")[2])
    return (
        Marker(found[1], found[2], int(found[3]), found[4], tuple(filter(None, found[5].split(",")))) if found else None
    )


def verdict_text(record: RoundRecord, page: str, *, formal: bool) -> str:
    return verdict_markdown(record, limit=BODY_LIMIT - _ROOM_FOR_MARKER, link=page, formal=formal)


def inline_comments(
    record: RoundRecord, diffs: list[FileDiff], marker: Marker, shown: set[str], most: int
) -> dict[str, dict[str, Any]]:
    """By finding, for what the author has to act on, the weightiest first. The verdict's text has all the rest."""
    files = {file.path: file for file in diffs}
    mended = {entry.finding for entry in record.audit if entry.accepted}
    comments: dict[str, dict[str, Any]] = {}
    for finding in record.findings:
        kept = finding.disposition and finding.disposition.audited and finding.tag is not Tag.NOFOLLOW
        if len(comments) >= most or not kept or finding.trial or finding.id in shown | mended:
            continue
        # A forge reviewer's own comment stands there already.
        on_forge = {a.reviewer for a in record.assignments if a.kind == "forge"}.intersection(finding.reviewers)
        if not on_forge and finding.path in files and (place := anchor(finding, files[finding.path])):
            own = marker._replace(kind="finding", findings=(finding.id,))
            comments[finding.id] = place | {"body": own.after(_cut(finding_whole(finding, record), _INLINE_LIMIT))}
    return comments


def anchor(finding: FindingRecord, file: FileDiff) -> dict[str, Any] | None:
    """GitHub takes only lines that the diff shows, and a range only within one hunk."""
    first, last = finding.line or 0, finding.end_line or finding.line or 0
    for hunk in file.hunks:
        if lines := [line.new for line in hunk.lines if line.new and first <= line.new <= last]:
            start = {"start_line": lines[0], "start_side": "RIGHT"} if len(lines) > 1 else {}
            return {"path": file.path, "line": lines[-1], "side": "RIGHT", **start}
    return None


def _cut(markdown: str, limit: int) -> str:
    """Between lines, since half a code span would no longer hide the names in it."""
    return markdown if len(markdown) <= limit else markdown[: limit - 3].rpartition("\n")[0] + "\n\n…"
