"""Knowing a finding again on another ticket."""

from collections import Counter
from collections.abc import Mapping

from reviews.rules.record import phrases
from reviews.rules.record.record import FindingRecord
from reviews.rules.text import canonical, digest
from reviews.rules.vocabulary import Route, Severity


class Anchors:
    """A digest for each line of one file, which stays the same when the line moves."""

    def __init__(self, repository: int, path: str, lines: Mapping[int, str]) -> None:
        self.file = [repository, path]
        self.lines = {number: " ".join(text.split()) for number, text in lines.items()}
        self.copies = Counter(self.lines.values())

    def of(self, line: int | None) -> str | None:
        """Without a line, that of the whole file. None for a line whose text is not known."""
        if line is not None and line not in self.lines:
            return None
        code = [] if line is None else [self.lines[line]]
        if line is not None and self.copies[code[0]] > 1:
            # A decision about one copy of a line says nothing about the others.
            code += [self.lines.get(line + offset, "") for offset in (-2, -1, 1, 2)]
        return digest(canonical([self.file, code]))[:32]


def earlier_drop(finding: FindingRecord) -> str:
    """Why it is proposed as a drop again, if it is. A blocker always needs a decision of its own."""
    known = finding.known
    if not (known and known.by_person and known.disposition is Route.DROP):
        return ""
    graver = finding.severity is Severity.BLOCKER or finding.severity.rank < known.severity.rank
    return "" if graver or finding.scanned or finding.doubt else phrases.known(finding)
