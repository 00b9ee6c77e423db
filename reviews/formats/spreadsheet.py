"""CSV that a spreadsheet opens cleanly, and in which no cell becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from reviews.rules.deciding.owed import with_earlier_owed
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.text import shorten

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell at each.
_FORMULA_WITHIN = re.compile(r"([;\t\n][ \"]*)(?=[=@]|[+-]\S)")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONGEST_CELL = 32_000

FINDING_COLUMNS = (
    *("repository", "seat", "round", "round_id", "head", "state", "outcome", "integrity", "overridden_by"),
    *("id", "severity", "category", "title", "path", "line", "end_line", "in_scope", "agreement", "reviewers"),
    *("alert", "score", "ruling", "proposed", "disposition", "decided_by", "reason", "detail", "evidence", "fix"),
    *("decided_by_kind", "decided_by_author", "doubt"),
)


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Without the byte order mark, Excel reads UTF-8 as another encoding."""
    yield "\ufeff" + _line(header)
    yield from map(_line, rows)


def finding_rows(record: RoundRecord) -> list[list[object]]:
    """A round without findings has one row all the same, so that its outcome and integrity are seen."""
    own = [record.repository, record.seat, record.round, record.id, record.head, record.state, record.outcome]
    own += [record.integrity, record.override.by if record.override else None]
    return [[*own, *_cells(finding)] for finding in with_earlier_owed(record)] or [
        own + [None] * (len(FINDING_COLUMNS) - len(own))
    ]


def _cells(f: FindingRecord) -> list[object]:
    reviewers = ", ".join(dict.fromkeys(source.reviewer for source in f.sources) or f.raised_by)
    return [
        *(f.id, f.severity, f.category, f.title, f.path, f.line, f.end_line, f.in_scope, f.agreement, reviewers),
        *(f.alert, f.score and f.score.confidence, f.ruling and f.ruling.ruling, f.proposed, f.disposition),
        *(f.decided_by, f.decision_reason or f.proposal_reason, f.detail, f.evidence, f.fix),
        *(f.decided_by_kind, f.decided_by_author, f.doubt),
    ]


def _line(cells: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return value
    text = _FORMULA_WITHIN.sub(r"\1'", _CONTROL.sub("\ufffd", value.replace("\r\n", "\n")))
    return shorten("'" + text if _FORMULA.match(text) else text, _LONGEST_CELL)
