"""A verdict as a review on a forge: its text, its marker and its inline comments."""

import re
from typing import NamedTuple

from reviews.forges.outgoing.sending import without_secrets
from reviews.forges.outgoing.suggestions import replacement, suggestion
from reviews.forges.remote import Anchored
from reviews.formats.markdown import verdict_markdown
from reviews.formats.markdown_findings import finding_whole
from reviews.rules.changes.diff import FileDiff
from reviews.rules.markdown import read_markdown
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.vocabulary import Tag

BODY_LIMIT = 65_536
_ROOM_FOR_MARKER = 2_000
_INLINE_LIMIT = 6_000
_MARKER = re.compile(r"<!-- review-ledger (\w+) ([0-9a-f]+):(\d+) head=(\w*) findings=([\w,-]*) -->")


class Marker(NamedTuple):
    """The hidden last line of all that the ledger writes. Other people's text can never be that line."""

    kind: str  # verdict, update, finding, issue, retirement, batch or answer
    ledger: str
    round: int  # a round and its retries share it; of a retirement or an answer, its own id
    head: str = ""
    findings: tuple[str, ...] = ()  # those that it comments on inline, or files

    def after(self, text: str) -> str:
        """Every comment and issue is written through this, so it is where secrets are masked."""
        ids = ",".join(self.findings)
        line = f"<!-- review-ledger {self.kind} {self.ledger}:{self.round} head={self.head} findings={ids} -->"
        return f"{_cut(without_secrets(text).rstrip(), BODY_LIMIT - len(line) - 2)}\n\n{line}"


def marker_of(body: str) -> Marker | None:
    found = _MARKER.fullmatch(body.rstrip().rpartition("\n")[2])
    return (
        Marker(found[1], found[2], int(found[3]), found[4], tuple(filter(None, found[5].split(",")))) if found else None
    )


def verdict_text(record: RoundRecord, page: str, *, formal: bool) -> str:
    return verdict_markdown(record, limit=BODY_LIMIT - _ROOM_FOR_MARKER, link=page, formal=formal)


def inline_comments(
    record: RoundRecord, diffs: list[FileDiff], marker: Marker, shown: set[str], most: int
) -> dict[str, Anchored]:
    """By finding, for what the author has to act on, the weightiest first. The verdict's text has all the rest."""
    files = {file.path: file for file in diffs}
    mended = {entry.finding for entry in record.audit if entry.accepted}
    comments: dict[str, Anchored] = {}
    for finding in record.findings:
        kept = finding.disposition and finding.disposition.audited and finding.tag is not Tag.NOFOLLOW
        if len(comments) >= most or not kept or finding.trial or finding.id in shown | mended:
            continue
        # A forge reviewer's own comment stands there already.
        on_forge = {a.reviewer for a in record.assignments if a.kind == "forge"}.intersection(finding.reviewers)
        if not on_forge and finding.path in files and (lines := _shown_lines(finding, files[finding.path])):
            own = marker._replace(kind="finding", findings=(finding.id,))
            body = own.after(_comment_text(finding, record, lines))
            comments[finding.id] = Anchored(finding.path, min(lines), max(lines), body)
    return comments


def _comment_text(finding: FindingRecord, record: RoundRecord, lines: dict[int, str]) -> str:
    first, last = min(lines), max(lines)
    whole = (first, last) == (finding.line, finding.end_line or finding.line)
    code = replacement(finding, [text.removesuffix("\r") for text in lines.values()]) if whole else None
    if code is None or without_secrets(code) != code:
        return _cut(finding_whole(finding, record), _INLINE_LIMIT)
    words = {"fix": "\n".join(read_markdown(finding.fix).lines).strip()}
    sources = [one.model_copy(update=words) if one.fix == finding.fix else one for one in finding.sources]
    in_words = finding.model_copy(update={**words, "sources": sources})
    place = f"line {first}" if first == last else f"lines {first} to {last}"
    return f"{_cut(finding_whole(in_words, record), _INLINE_LIMIT)}\n\nIn place of {place}:\n\n{suggestion(code)}"


def _shown_lines(finding: FindingRecord, file: FileDiff) -> dict[int, str]:
    """A forge takes only lines that the diff shows, and a range only within one hunk."""
    first, last = finding.line or 0, finding.end_line or finding.line or 0
    for hunk in file.hunks:
        if lines := {line.new: line.text for line in hunk.lines if line.new and first <= line.new <= last}:
            return lines
    return {}


def _cut(markdown: str, limit: int) -> str:
    """Between lines, since half a code span would no longer hide the names in it."""
    return markdown if len(markdown) <= limit else markdown[: limit - 3].rpartition("\n")[0] + "\n\n…"
