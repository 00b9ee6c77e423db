"""Merge conflicts that were committed."""

import re
from collections.abc import Iterator

from reviews.reviewers.builtin.change import Change
from reviews.rules.changes.files import FileKind
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

# `=======` alone also underlines headings.
_MARKER = re.compile(r"(<{7}|>{7})( \S.*)?$")
_QUOTES_CONFLICTS = ["*.patch", "*.diff", "*.snap", "fixtures/", "testdata/"]


def scan(change: Change) -> Iterator[Observation]:
    for file, lines, old_lines in change.texts():
        change.keep_going()
        is_open, fence = False, ""
        for number, line in lines.items():
            # Tildes alone underline a heading, so they close a fence but open none.
            if file.kind is FileKind.DOCUMENTATION and line.startswith(fence or ("```", "~~~ ")):
                fence = "" if fence else line[:3]
            if not (marker := _MARKER.match(line)):
                continue
            closes, is_open = is_open and line[0] == ">", line[0] == "<"
            if closes or not (marker[2] or "=======" in lines.values()):
                continue
            is_new = line not in old_lines
            is_quoted = fence or matches(file.path, _QUOTES_CONFLICTS)
            yield Observation(
                rule="conflict-marker",
                title="A merge conflict marker was committed",
                detail="The file still holds the markers of a merge that was not finished.",
                evidence=line,
                fix="Keep the side that is meant, and remove the markers.",
                path=file.path,
                line=number,
                severity=Severity.BLOCKER if is_new and not is_quoted else Severity.MINOR,
                category="correctness",
                absent_on_base=is_new,
            )
