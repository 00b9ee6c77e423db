"""Unified diffs, from git or from anywhere else."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from reviews.errors import Refusal, TooLarge
from reviews.rules.limits import Limits
from reviews.rules.text import clean, split_lines

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_NEW_SIDE = re.compile(r"\n\+\+\+ (.*)\n@@ ")
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_GIT_QUOTED = re.compile(r'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*+"')
_EMPTY_BLOBS = ("e69de29", "473a0f4")  # by SHA-1 and by SHA-256
SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class Line(NamedTuple):
    sign: str  # "+", "-" or " "
    old: int | None
    new: int | None
    text: str


@dataclass
class Hunk:
    old_start: int
    new_start: int  # for a hunk that only deletes, the line after the deletion
    heading: str = ""
    lines: list[Line] = field(default_factory=list)

    def placed(self) -> Iterator[tuple[int, Line]]:
        """Each line with its place on the new side. A deleted line has the place of the line that follows it."""
        place = self.new_start
        for line in self.lines:
            yield place, line
            place += line.sign != "-"


@dataclass
class FileDiff:
    path: str
    old_path: str
    status: str = "modified"  # or added, deleted, renamed
    mode: str = ""
    binary: bool = False
    blobs: str = ""  # git's ids of the two sides, the only trace of what changed in a binary file
    hunks: list[Hunk] = field(default_factory=list)

    def count(self, sign: str) -> int:
        return sum(line.sign == sign for hunk in self.hunks for line in hunk.lines)

    def added_lines(self) -> list[int]:
        return [line.new for hunk in self.hunks for line in hunk.lines if line.sign == "+" and line.new]

    def shown_lines(self) -> dict[int, str]:
        """The lines of the new side that the diff holds."""
        return {line.new: line.text for hunk in self.hunks for line in hunk.lines if line.new}

    def deletions(self) -> list[int]:
        """For each run of lines that was deleted and not replaced, the line that now follows it."""
        places = {place for hunk in self.hunks for place, line in hunk.placed() if line.sign == "-"}
        return sorted(places.difference(self.added_lines()))


def parse_diff(text: str, limits: Limits | None = None) -> list[FileDiff]:
    """Give `limits` for a diff from outside, so that one beyond them is refused before it is all read."""
    if limits:
        if len(text) > limits.diff_bytes or len(text.encode(errors="replace")) > limits.diff_bytes:
            raise TooLarge("The diff's size in bytes", "diff_bytes", limits.diff_bytes)
        # Halved, since a file that became a link appears twice.
        _check_file_count(text.count("\ndiff --git ") // 2, limits)
        _check_file_count(len(set(_NEW_SIDE.findall(text))) - 1, limits)
        # A line costs much the same memory however short it is.
        if text.count("\n") > limits.diff_lines:
            raise TooLarge("The number of lines in the diff", "diff_lines", limits.diff_lines)
    files = _read_files(split_lines(text))
    if limits:
        _refuse_series(files)
    files = _one_per_path(files)
    if limits:
        _check_file_count(len(files), limits)
    return files


def _refuse_series(files: list[FileDiff]) -> None:
    """Each patch of a series numbers its lines anew, so no line of a file that two of them edit can be placed."""
    seen: dict[str, FileDiff] = {}
    for file in files:
        earlier = seen.get(file.path) or (seen.get(file.old_path) if file.status == "renamed" else None)
        if earlier and (earlier.status, file.status) != ("deleted", "added"):
            cause = f"The diff is a series of patches, and more than one of them changes {earlier.path}."
            raise Refusal("bad_diff", f"{cause} Send one diff of the whole change, as `git diff BASE...HEAD` makes.")
        seen[file.path] = file


def _check_file_count(count: int, limits: Limits) -> None:
    if count > limits.diff_files:
        raise TooLarge("The number of changed files", "diff_files", limits.diff_files)


def _read_files(lines: list[str]) -> list[FileDiff]:
    files: list[FileDiff] = []
    in_git_header = False
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if line.startswith("diff --git "):
            old, new = _git_header_paths(line.removeprefix("diff --git "))
            files.append(FileDiff(new, old))
            in_git_header = True
        elif line.startswith(("diff --cc ", "diff --combined ")):
            raise _bad(at, "a combined diff of a merge cannot be reviewed; send the diff against one parent")
        elif line.startswith("--- ") and at < len(lines) and lines[at].startswith("+++ "):
            if not in_git_header:
                files.append(FileDiff("", ""))
            _name_sides(files[-1], line[4:], lines[at][4:], at)
            in_git_header = False
            at += 1
            if at == len(lines) or not lines[at].startswith("@@ "):
                raise _bad(at, f"the diff of {files[-1].path} is cut off before its first hunk")
        elif line.startswith("@@ "):
            if not files:
                raise _bad(at, "a hunk comes before any '--- ' and '+++ ' lines")
            at = _read_hunk(lines, at, files[-1])
            in_git_header = False
        elif in_git_header:
            _read_git_header(files[-1], line)
        elif line.startswith("Binary files ") and line.endswith(" differ") and " and " in line[13:-7]:
            # A name may hold " and " too, but then both names do.
            parts = line[13:-7].split(" and ")
            files.append(FileDiff("", "", binary=True))
            middle = 1 if parts[0] == "/dev/null" else -1 if parts[-1] == "/dev/null" else len(parts) // 2
            _name_sides(files[-1], " and ".join(parts[:middle]), " and ".join(parts[middle:]), at)
        elif line.startswith("--- ") and at == len(lines) and files:
            raise _bad(at, "it is cut off in a file's header")
    if in_git_header and _lacks_content(files[-1]):
        raise _bad(at, f"the diff of {files[-1].path} is cut off before its first hunk")
    if not all(file.path for file in files):
        raise Refusal("bad_diff", "The diff cannot be read: a file has no name.")
    return files


def render_diff(files: list[FileDiff]) -> str:
    """Write diffs so that `parse_diff` reads the same lines back."""
    out = []
    for file in files:
        old, new = _quote(f"a/{file.old_path}"), _quote(f"b/{file.path}")
        out.append(f"diff --git {old} {new}")
        if file.binary:
            out.append(f"Binary files {old} and {new} differ")
        if file.hunks:
            out.append(f"--- {'/dev/null' if file.status == 'added' else old}")
            out.append(f"+++ {'/dev/null' if file.status == 'deleted' else new}")
        for hunk in file.hunks:
            olds, news = (sum(line.sign != sign for line in hunk.lines) for sign in "+-")
            out.append(f"@@ -{hunk.old_start - (not olds)},{olds} +{hunk.new_start - (not news)},{news} @@")
            out.extend(line.sign + line.text for line in hunk.lines)
    return "".join(f"{line}\n" for line in out)


def whole_file(path: str, text: str) -> FileDiff:
    """A document as a change: every line is new."""
    lines = [Line("+", None, number, line) for number, line in enumerate(split_lines(text), 1)]
    return FileDiff(path, path, "added", hunks=[Hunk(1, 1, lines=lines)] if lines else [])


def _bad(line: int, cause: str) -> Refusal:
    return Refusal("bad_diff", f"The diff cannot be read at line {line}: {cause}.")


def _lacks_content(file: FileDiff) -> bool:
    """Its header says that its content changed, and no hunk follows."""
    is_empty = file.status == "added" and file.blobs.rpartition(".")[2].startswith(_EMPTY_BLOBS)
    return bool(file.blobs) and not (file.binary or is_empty or file.status == "deleted")


def _read_hunk(lines: list[str], at: int, file: FileDiff) -> int:
    header = _HUNK.match(lines[at - 1])
    if not header:
        raise _bad(at, "this is not a hunk header")
    olds, news = int(header[2] or 1), int(header[4] or 1)
    old, new = int(header[1]) + (not olds), int(header[3]) + (not news)
    if not (old and new):
        raise _bad(at, "a hunk starts at line 0")
    hunk = Hunk(old, new, header[5])
    while olds or news:
        if at == len(lines):
            raise _bad(at, f"the diff of {file.path} is cut off")
        # Editors strip the lone space of an empty context line.
        sign, text = lines[at][:1] or " ", lines[at][1:]
        at += 1
        if sign == "\\":
            continue
        if sign not in "+- " or (sign != "+" and not olds) or (sign != "-" and not news):
            raise _bad(at, f"a hunk of {file.path} does not have the length that its header gives")
        hunk.lines.append(Line(sign, None if sign == "+" else old, None if sign == "-" else new, text))
        if sign != "+":
            old, olds = old + 1, olds - 1
        if sign != "-":
            new, news = new + 1, news - 1
    at += at < len(lines) and lines[at].startswith("\\")
    # Two dashes begin the next file, or the signature of a mailed patch.
    if at < len(lines) and lines[at].startswith(("+", "-", " ")) and lines[at].strip() and lines[at][:2] != "--":
        raise _bad(at + 1, f"a hunk of {file.path} is longer than its header says")
    file.hunks.append(hunk)
    return at


def _read_git_header(file: FileDiff, line: str) -> None:
    words = line.split(" ")
    if line.startswith(("new file mode ", "deleted file mode ")):
        file.status, file.mode = "added" if words[0] == "new" else "deleted", words[-1]
    elif line.startswith("new mode "):
        file.mode = words[-1]
    elif line.startswith("index "):
        file.blobs, file.mode = words[1], words[2] if len(words) > 2 else file.mode
    elif line.startswith("rename from "):
        file.status, file.old_path = "renamed", _unquote(line.removeprefix("rename from "))
    elif line.startswith("copy from "):
        file.status, file.old_path = "added", _unquote(line.removeprefix("copy from "))
    elif line.startswith(("rename to ", "copy to ")):
        file.path = _unquote(line.split(" ", 2)[2])
    elif line.startswith(("Binary files ", "GIT binary patch")):
        file.binary = True


def _git_header_paths(both: str) -> tuple[str, str]:
    if quoted := re.fullmatch(f"({_QUOTED}) (.+)", both) or re.fullmatch(f'([^"]+) ({_QUOTED})', both):
        old, new = quoted[1], quoted[2]
    else:
        # Names may hold spaces. Unless later lines name a rename, the two halves are the same name.
        middle = len(both) // 2
        old, new = both[:middle], both[middle + 1 :]
    return _without_prefixes(_unquote(old), _unquote(new))


def _without_prefixes(old: str, new: str) -> tuple[str, str]:
    if old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null")):
        return old.removeprefix("a/"), new.removeprefix("b/")
    # With `diff.mnemonicPrefix`, git names the sides commit, index, work tree and object.
    if old[:2] != new[:2] and {old[:2], new[:2]} <= {"c/", "i/", "w/", "o/"}:
        return old[2:], new[2:]
    return old, new


def _name_sides(file: FileDiff, old: str, new: str, at: int) -> None:
    old, new = _without_prefixes(*(_unquote(name.split("\t")[0]) for name in (old, new)))
    # Beside /dev/null a prefix cannot be told from a folder, but the line `diff --git` had both sides.
    if file.path and "/dev/null" in (old, new):
        old, new = (name if name == "/dev/null" or name[2:] != file.path else file.path for name in (old, new))
    if old == "/dev/null":
        file.status, old = "added", new
    elif new == "/dev/null":
        file.status, new = "deleted", old
    if new in ("", "/dev/null"):
        raise _bad(at, "the file has no name")
    file.old_path, file.path = old.removeprefix("./"), new.removeprefix("./")


def _one_per_path(files: list[FileDiff]) -> list[FileDiff]:
    """Git shows a file that became a link, or the reverse, as a deletion and an addition."""
    merged: dict[str, FileDiff] = {}
    for file in files:
        if earlier := merged.get(file.path):
            earlier.hunks.extend(file.hunks)
            file.hunks, file.status = earlier.hunks, "modified"
        merged[file.path] = file
    return list(merged.values())


def _unquote(name: str) -> str:
    if not _GIT_QUOTED.fullmatch(name):
        return name
    return clean(codecs.escape_decode(name[1:-1].encode(errors="replace"))[0].decode(errors="replace"))


def _quote(name: str) -> str:
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda char: f"\\{ord(char[0]):03o}", name)
    return f'"{escaped}"' if escaped != name or " " in name else name
