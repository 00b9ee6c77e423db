"""Merge conflicts that were committed."""

import re
from collections.abc import Iterator

from reviews.reviewers.scan.texts import Text
from reviews.rules.changes.files import FileKind, is_test_data
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

# `=======` alone also underlines headings.
_MARKER = re.compile(r"(<{7}|>{7})( \S.*)?$")
_QUOTES_CONFLICTS = ["*.patch", "*.diff", "*.snap"]


def markers(text: Text) -> Iterator[Observation]:
    """One for each conflict that the change adds."""
    file, is_open, fence = text.file, False, ""
    has_divider = "=======" in text.lines.values()
    for number, line in text.lines.items():
        # Tildes alone underline a heading, so they close a fence but open none.
        if file.kind is FileKind.DOCUMENTATION and line.startswith(fence or ("```", "~~~ ")):
            fence = "" if fence else line[:3]
        if number not in text.added or not (marker := _MARKER.match(line)):
            continue
        closes, is_open = is_open and line[0] == ">", line[0] == "<"
        if closes or not (marker[2] or has_divider):
            continue
        is_quoted = fence or matches(file.path, _QUOTES_CONFLICTS) or is_test_data(file.path)
        yield text.observe(
            number,
            rule="conflict-marker",
            title="A merge conflict marker was committed",
            detail="The file still holds the markers of a merge that was not finished.",
            fix="Keep the side that is meant, and remove the markers.",
            severity=Severity.MINOR if is_quoted else Severity.BLOCKER,
            category="correctness",
            absent_on_base=True,
        )
