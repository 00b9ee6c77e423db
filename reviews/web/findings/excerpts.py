"""The code beside a finding."""

from difflib import SequenceMatcher
from typing import Any

from reviews.models import Appearance, Revision, Round
from reviews.queries.rounds.code import StoredFile, file_diff, stored_file
from reviews.queries.rounds.outline import assessed
from reviews.rules.changes.diff import Line
from reviews.rules.record import phrases
from reviews.rules.record.opening import Prior
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import Stage
from reviews.web.findings.highlighting import Row, code_rows


def excerpt(round: Round, seen: Appearance) -> list[Row]:
    if not seen.path:
        return []
    file = _file(round, seen.revision, seen.path)
    return code_rows(file, file.around(seen.line, seen.end_line), _span(seen))


def compared(round: Round, then: Appearance, now: Prior | None) -> dict[str, Any]:
    """The code where a finding was raised and where it is in this round, with what differs between the two marked."""
    old, new = _file(round, then.revision, then.path), _file(round, round.revision, (now and now.path) or then.path)
    # Where its lines are gone, the place where they were is the best that can be shown.
    place = (now.line, now.end_line) if now and now.line else (then.line, None)
    then_lines = _against(old.around(then.line, then.end_line), new, "-")
    return {
        "then_rows": code_rows(old, then_lines, _span(then)),
        "now_path": new.path,
        "now_rows": code_rows(new, _against(new.around(*place), old, "+"), _span(now)),
    }


def finding_in_full(round: Round, record: RoundRecord, seen: Appearance) -> dict[str, Any]:
    """The context of `findings/detail.html`. `record` is the round's outline."""
    finding = assessed(Appearance.objects.filter(pk=seen.pk), record)[seen.pk]
    raisers = {source.reviewer for source in finding.sources}
    return {
        "seen": seen,
        "finding": finding,
        "panel": phrases.panel_size(record),
        "rows": excerpt(round, seen),
        "silent": [(a.reviewer, r.vote) for a, r in record.reports(Stage.REVIEW) if a.reviewer not in raisers],
    }


def _file(round: Round, revision: Revision, path: str) -> StoredFile:
    return stored_file(round, revision.pk, path, file_diff(revision.diff.text, path))


def _span(seen: Appearance | Prior | None) -> range:
    return range(seen.line, (seen.end_line or seen.line) + 1) if seen and seen.line else range(0)


def _against(lines: list[Line], other: StoredFile, sign: str) -> list[Line]:
    """Lines that the other version lacks get the sign."""
    lines = [line for line in lines if line.new]
    matcher = SequenceMatcher(None, list(other.lines.values()), [line.text for line in lines], autojunk=False)
    same = {at for _, start, size in matcher.get_matching_blocks() for at in range(start, start + size)}
    return [line._replace(sign=" " if at in same else sign) for at, line in enumerate(lines)]
