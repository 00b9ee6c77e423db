"""Switching off the comments with which a change hides results from its linter."""

import re
from typing import NamedTuple

from reviews.reviewers.commands.linters.catalogue import Tool
from reviews.rules.changes.files import ChangedFile

_ONLY_A_COMMENT = re.compile(rb"\s*(#|//|/\*|\{/\*)")


class Disarmed(NamedTuple):
    content: bytes
    lines: set[int]  # those that the change's own comments covered
    comments: dict[int, str]  # the change's own, by their lines


def disarm(content: bytes, file: ChangedFile, tools: list[Tool]) -> Disarmed:
    """Those on added lines, and any that blinds the linter to the whole file. Every line keeps its number."""
    added = {number for first, last in file.ranges for number in range(first, last + 1)}
    blinding, suppression = _any_of([t.blinding for t in tools]), _any_of([t.suppression for t in tools])
    instead = next((tool.unsuppressed for tool in tools if tool.unsuppressed), "")
    lines, covered, written = content.split(b"\n"), set(), {}
    for number, line in enumerate(lines, 1):
        comments = suppression if number in added else blinding
        if found := comments.search(line):
            lines[number - 1] = comments.sub(instead.encode(), line) if instead else _without(comments, found, line)
            if number in added:
                written[number] = line.decode(errors="replace").strip()
                covered |= {number, number + 1} if _ONLY_A_COMMENT.match(line) else {number}
    return Disarmed(b"\n".join(lines), covered, written)


def _any_of(patterns: list[str]) -> re.Pattern[bytes]:
    return re.compile(("|".join(filter(None, patterns)) or "(?!)").encode(), re.I)


def _without(comments: re.Pattern[bytes], found: re.Match[bytes], line: bytes) -> bytes:
    code, rest = line[: found.start()], line[found.start() :]
    # A linter does not count such a comment towards a line's length, so it is cut where it is surely a comment.
    if rest.startswith(b"#") and code.strip() and not re.search(rb"""["'`\\]|\*/""", rest):
        return code.rstrip() + (b"\r" if line.endswith(b"\r") else b"")
    # Two letters trade places, so that a match in a string or a name still parses.
    return comments.sub(lambda match: re.sub(rb"(\w)(\w)", rb"\2\1", match[0], count=1), line)
