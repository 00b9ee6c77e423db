"""The code beside a finding."""

from typing import Any

from reviews.models import Appearance, Revision, Round
from reviews.queries.code import file_diff, stored_file
from reviews.queries.outline import assessed
from reviews.rules import phrases
from reviews.rules.record import RoundRecord
from reviews.rules.vocabulary import Stage
from reviews.web.highlighting import Row, code_rows


def excerpt(round: Round, revision: Revision, path: str | None, line: int | None, end_line: int | None) -> list[Row]:
    if not path:
        return []
    file = stored_file(round, revision.pk, path, file_diff(revision.diff.text, path))
    return code_rows(file, file.around(line, end_line), range(line, (end_line or line) + 1) if line else ())


def finding_in_full(round: Round, record: RoundRecord, seen: Appearance) -> dict[str, Any]:
    """The context of `findings/detail.html`. `record` is the round's outline."""
    finding = assessed(Appearance.objects.filter(pk=seen.pk), record)[seen.pk]
    raisers = {source.reviewer for source in finding.sources}
    return {
        "seen": seen,
        "finding": finding,
        "panel": phrases.panel_size(record),
        "rows": excerpt(round, seen.revision, seen.path, seen.line, seen.end_line),
        "silent": [(a.reviewer, r.vote) for a, r in record.reports(Stage.REVIEW) if a.reviewer not in raisers],
    }
