"""The text that is scanned: whole files where git has them, else the lines that the diff shows."""

import codecs
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from reviews.reviewers.builtin.source import LONGEST_QUOTE
from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile, FileKind, is_lfs_pointer
from reviews.rules.record.report import Observation
from reviews.rules.text import clean, decode, split_lines
from reviews.sources.batches import in_batches
from reviews.sources.git import Git

MOST_SECONDS = 60
LARGEST_FILE = 20_000_000
MOST_LINES = 1_000_000  # of a file that is read whole

Lines = dict[int, str]


class Unfinished(Exception):
    """The scan met one of its bounds."""


@dataclass
class Text:
    """One changed file, as it is at the head."""

    file: ChangedFile
    lines: Lines
    added: set[int]
    is_whole: bool

    def observe(self, line: int, **fields: Any) -> Observation:
        evidence = self.lines.get(line, "").strip()[:LONGEST_QUOTE]
        return Observation(path=self.file.path, line=line, evidence=evidence, **fields)


@dataclass
class Scan:
    diffs: list[FileDiff]
    files: list[ChangedFile]
    git: Git | None
    base: str
    head: str
    accounted_for: set[str] = field(default_factory=set)  # the secrets at the head, which history need not repeat
    started: float = field(default_factory=time.monotonic)

    def keep_going(self) -> None:
        if time.monotonic() - self.started > MOST_SECONDS:
            raise Unfinished(f"It was stopped after {MOST_SECONDS} seconds.")

    @cached_property
    def removed(self) -> str:
        """The lines that the change deletes, from any file."""
        lines = (line for diff in self.diffs for hunk in diff.hunks for line in hunk.lines)
        return "\n".join(line.text for line in lines if line.sign == "-")

    def on_base(self, file: ChangedFile) -> str | None:
        if not self.git or file.status == "added":
            return None
        data = self.git.read_files(self.base, [file.old_path], LARGEST_FILE).get(file.old_path)
        return None if data is None else as_text(data)

    def texts(self) -> Iterator[Text]:
        if self.git:
            self.git.run("rev-parse", f"{self.base}^{{tree}}", f"{self.head}^{{tree}}")  # or no file would be found
        described = {file.path: file for file in self.files}
        diffs = {diff.path: diff for diff in self.diffs if diff.status != "deleted" and not is_lfs_pointer(diff)}
        for whole in in_batches(self.git, self.head, list(diffs), LARGEST_FILE) if self.git else ():
            for path, data in whole.items():
                self.keep_going()
                if data.count(b"\n") <= MOST_LINES:
                    yield self._text(diffs.pop(path), described[path], data)
        for diff in diffs.values():
            self.keep_going()
            yield self._text(diff, described[diff.path], None)

    def _text(self, diff: FileDiff, file: ChangedFile, data: bytes | None) -> Text:
        if data is None:
            if self.git and diff.binary and file.kind is not FileKind.BINARY and file.kind is not FileKind.LOCK:
                raise Unfinished(f"Git shows no lines of {file.path}, and it is too large to read whole.")
            return Text(file, diff.shown_lines(), set(diff.added_lines()), diff.status == "added" and not diff.binary)
        lines = dict(enumerate(split_lines(as_text(data)), 1))
        if not diff.binary:
            return Text(file, lines, set(diff.added_lines()), is_whole=True)
        # Git shows no lines of a file in UTF-16, or with one NUL in it.
        old = set(split_lines(self.on_base(file) or "")) if lines else set()
        return Text(file, lines, {number for number, line in lines.items() if line not in old}, is_whole=True)


def as_text(data: bytes) -> str:
    """Empty for an image, an archive or the like."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return decode(data)
    start = data[:8_000]
    is_binary = b"\0" in start and start.decode(errors="replace").count("\ufffd") > len(start) // 20
    return "" if is_binary else clean(data.decode("utf-8-sig", "replace"))
