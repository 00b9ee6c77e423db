"""What kind of file a changed file is, and so whether somebody has to read it."""

import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace
from enum import StrEnum
from operator import itemgetter

from pydantic import Field

from reviews.rules.changes.diff import SUBMODULE_MODE, SYMLINK_MODE, FileDiff
from reviews.rules.changes.languages import LANGUAGES
from reviews.rules.globs import Globs, matches
from reviews.rules.values import Setting, Value

_LFS_POINTER = re.compile(r"version https://git-lfs\.github\.com/spec/v1\n(ext-.*\n)*oid sha256:[0-9a-f]{64}\nsize \d+")
_TEST_DATA = ["fixture/", "fixtures/", "__fixtures__/", "testdata/", "test_data/", "test-data/"]
_DATA_BESIDE_TESTS = ["data/", "cases/", "samples/", "resources/"]
_TEST_FOLDERS = ["test/", "tests/", "__tests__/", "spec/"]


class FileKind(StrEnum):
    SOURCE = "source"
    TEST = "test"
    BINARY = "binary"
    LOCK = "lock"
    GENERATED = "generated"
    CONFIGURATION = "configuration"
    TEMPLATE = "template"
    DOCUMENTATION = "documentation"
    LINK = "link"


def _globs(words: str) -> list[str]:
    return words.split()


def _names(path: str, globs: list[str]) -> bool:
    """A glob without a slash is about the file's own name: `license/check.py` is not a licence."""
    return matches(path.rpartition("/")[2], globs) or matches(path, [glob for glob in globs if "/" in glob])


class FileTable(Setting):
    """Globs for each kind. A file that matches none is source."""

    code: Globs = [glob for language in LANGUAGES for glob in language.globs]
    test: Globs = [
        *_TEST_FOLDERS,
        *_globs("test_* *_test.* *_tests.* *.test.* *.spec.* *_spec.*"),
        *(glob for language in LANGUAGES for glob in _globs(language.tests)),
    ]
    lock: Globs = _globs("*.lock *.lockb *-lock.json *-lock.yaml go.sum go.work.sum npm-shrinkwrap.json")
    generated: Globs = _globs("*.min.js *.min.css *.map *_pb2.py *_pb2_grpc.py *.pb.go *.generated.* *.snap *.svg")
    configuration: Globs = _globs(
        "*.toml *.yaml *.yml *.json *.jsonc *.json5 *.jsonl *.ini *.cfg *.conf *.xml *.properties *.csv *.tsv *.in "
        "*.env .env* .*ignore .*rc .git* .editorconfig .flake8 .mailmap .*-version CODEOWNERS py.typed go.mod "
        "requirements*.txt constraints*.txt **/requirements/* go.work Pipfile Makefile *.pem *.crt *.key "
        "*.config *.pro **/META-INF/services/* **/testdata/** *.golden"
    )
    template: Globs = _globs(
        "*.html *.htm *.jinja *.jinja2 *.j2 *.tmpl *.tpl *.hbs *.ejs *.mustache *.css *.scss *.less"
    )
    documentation: Globs = _globs(
        "*.md *.mdx *.markdown *.rst *.txt *.adoc *.tex *.bib *.po *.pot README* LICENSE* LICENCE* COPYING* NOTICE* "
        "AUTHORS* MAINTAINERS* CONTRIBUTORS* CHANGELOG* CHANGES* HISTORY* "
        "**/changelog.d/* **/newsfragments/* **/whatsnew/fragments/* "
        "**/.changelog/** **/changelog/** **/changelogs/** **/.changes/** changes/* news/* **/releasenotes/**"
    )

    def kind_of(self, file: FileDiff, attributes: Collection[str] = ()) -> FileKind:
        """`attributes` are those that the base's .gitattributes sets for it."""
        if file.mode in (SYMLINK_MODE, SUBMODULE_MODE):
            return FileKind.LINK
        for kind in (FileKind.LOCK, FileKind.GENERATED):
            if matches(file.path, getattr(self, kind)):
                return kind
        if "linguist-generated" in attributes:
            return FileKind.GENERATED
        # Code stays code when git takes it for binary, or one NUL byte would hide it from review.
        if not _names(file.path, self.code):
            if file.binary or is_lfs_pointer(file):
                return FileKind.BINARY
            for kind in (FileKind.CONFIGURATION, FileKind.TEMPLATE, FileKind.DOCUMENTATION):
                if _names(file.path, getattr(self, kind)):
                    return kind
            if "binary" in attributes or "linguist-documentation" in attributes:
                return FileKind.BINARY if "binary" in attributes else FileKind.DOCUMENTATION
        return FileKind.TEST if matches(file.path, self.test) else FileKind.SOURCE


class ChangedFile(Value):
    path: str
    old_path: str
    status: str = "modified"
    kind: FileKind = FileKind.SOURCE
    binary: bool = False
    added: int = 0
    deleted: int = 0
    ranges: list[tuple[int, int]] = []  # added or rewritten lines, ends included
    deletions: list[int] = []  # the line after each run that was deleted and not replaced
    # Left out when false, so that a record sealed without it keeps its digest.
    moves_code: bool = Field(False, description="Code was renamed or deleted.", exclude_if=lambda moves: not moves)

    @property
    def content_changed(self) -> bool:
        return bool(self.added or self.deleted or self.binary)

    @property
    def is_code(self) -> bool:
        return self.kind in (FileKind.SOURCE, FileKind.TEST) and self.content_changed

    @property
    def changes_code(self) -> bool:
        """Renaming or deleting code breaks what uses it, though no line of it changes."""
        return self.is_code or self.moves_code

    def touches(self, first: int, last: int) -> bool:
        """Whether any of these lines changed, or stands next to a deletion."""
        run, gap = bisect_left(self.ranges, first, key=itemgetter(1)), bisect_left(self.deletions, first)
        return (run < len(self.ranges) and self.ranges[run][0] <= last) or (
            gap < len(self.deletions) and self.deletions[gap] <= last + 1
        )


def describe(file: FileDiff, table: FileTable, attributes: Collection[str] = ()) -> ChangedFile:
    kind = table.kind_of(file, attributes)
    # Either name may be the one that says code: `util.js` to `util.txt`, or the reverse.
    old_kind = table.kind_of(replace(file, path=file.old_path), attributes) if file.status == "renamed" else kind
    shown = replace(file, binary=True, hunks=[]) if is_lfs_pointer(file) else file
    return ChangedFile(
        path=file.path,
        old_path=file.old_path,
        status=file.status,
        kind=kind,
        binary=shown.binary,
        added=shown.count("+"),
        deleted=shown.count("-"),
        ranges=as_ranges(shown.added_lines()),
        deletions=shown.deletions(),
        moves_code=file.status in ("renamed", "deleted") and bool({kind, old_kind} & {FileKind.SOURCE, FileKind.TEST}),
    )


def paths_of(files: list[ChangedFile]) -> list[str]:
    """A renamed file counts under both its names."""
    return list(dict.fromkeys(path for file in files for path in (file.path, file.old_path)))


def is_lfs_pointer(file: FileDiff) -> bool:
    """The diff shows the few lines that stand for a file which Git LFS keeps elsewhere, and nothing more."""
    if len(file.hunks) != 1 or len(lines := file.hunks[0].lines) > 12:
        return False
    other_side = "+" if file.status == "deleted" else "-"
    return bool(_LFS_POINTER.fullmatch("\n".join(line.text for line in lines if line.sign != other_side)))


def is_test_data(path: str) -> bool:
    """Input for tests, which may be broken on purpose."""
    is_input = matches(path, _TEST_DATA) or (matches(path, _TEST_FOLDERS) and matches(path, _DATA_BESIDE_TESTS))
    return is_input and not matches(path.rpartition("/")[2], ["test_*.py", "conftest.py"])


def as_ranges(numbers: list[int]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for number in sorted(set(numbers)):
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1] = (ranges[-1][0], number)
        else:
            ranges.append((number, number))
    return ranges
