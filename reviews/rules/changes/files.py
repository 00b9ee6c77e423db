"""What kind of file a changed file is, and so whether somebody has to read it."""

from enum import StrEnum

from reviews.rules.changes.diff import SUBMODULE_MODE, SYMLINK_MODE, FileDiff
from reviews.rules.globs import Globs, matches
from reviews.rules.values import Setting, Value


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


class FileTable(Setting):
    """Globs for each kind. A file that matches none is source."""

    code: Globs = _globs(
        "*.py *.pyi *.js *.jsx *.mjs *.cjs *.ts *.tsx *.go *.rs *.java *.kt *.c *.h *.cc *.cpp *.hpp *.cs *.rb *.php "
        "*.swift *.scala *.sh *.bash *.ps1 *.bat *.sql *.vb *.lua *.pl"
    )
    test: Globs = _globs(
        "test/ tests/ __tests__/ spec/ test_* *_test.* *_tests.* *.test.* *.spec.* *_spec.* tests.py conftest.py"
    )
    lock: Globs = _globs("*.lock *.lockb *-lock.json *-lock.yaml go.sum npm-shrinkwrap.json")
    generated: Globs = _globs("*.min.js *.min.css *.map *_pb2.py *_pb2_grpc.py *.pb.go *.generated.* *.snap *.svg")
    configuration: Globs = _globs(
        "*.toml *.yaml *.yml *.json *.jsonc *.json5 *.jsonl *.ini *.cfg *.conf *.xml *.properties *.csv *.tsv *.in "
        "*.env .env* .*ignore .*rc .git* .editorconfig .flake8 .mailmap .*-version CODEOWNERS py.typed go.mod "
        "requirements*.txt constraints*.txt **/requirements/* Pipfile Makefile Dockerfile* *.pem *.crt *.key"
    )
    template: Globs = _globs("*.html *.htm *.jinja *.jinja2 *.j2 *.tmpl *.tpl *.hbs *.mustache *.css *.scss *.less")
    documentation: Globs = _globs(
        "*.md *.mdx *.markdown *.rst *.txt *.adoc *.tex *.bib *.po *.pot README* LICENSE* LICENCE* COPYING* NOTICE* "
        "AUTHORS* CHANGELOG* CHANGES* HISTORY* **/changelog.d/* **/newsfragments/* **/whatsnew/fragments/*"
    )

    def kind_of(self, file: FileDiff) -> FileKind:
        if file.mode in (SYMLINK_MODE, SUBMODULE_MODE):
            return FileKind.LINK
        # Only the name counts: `license/check.py` is not a licence.
        name = file.path.rpartition("/")[2]
        for kind in (FileKind.LOCK, FileKind.GENERATED):
            if matches(file.path, getattr(self, kind)):
                return kind
        # Code stays code when git takes it for binary, or one NUL byte would hide it from review.
        if not matches(name, self.code):
            if file.binary:
                return FileKind.BINARY
            for kind in (FileKind.CONFIGURATION, FileKind.TEMPLATE, FileKind.DOCUMENTATION):
                globs = getattr(self, kind)
                if matches(name, globs) or matches(file.path, [glob for glob in globs if "/" in glob]):
                    return kind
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

    @property
    def content_changed(self) -> bool:
        return bool(self.added or self.deleted or self.binary)

    @property
    def is_code(self) -> bool:
        return self.kind in (FileKind.SOURCE, FileKind.TEST) and self.content_changed

    def touches(self, first: int, last: int) -> bool:
        """Whether any of these lines changed, or stands next to a deletion."""
        return any(start <= last and first <= end for start, end in self.ranges) or any(
            first <= after <= last + 1 for after in self.deletions
        )


def describe(file: FileDiff, table: FileTable) -> ChangedFile:
    return ChangedFile(
        path=file.path,
        old_path=file.old_path,
        status=file.status,
        kind=table.kind_of(file),
        binary=file.binary,
        added=file.count("+"),
        deleted=file.count("-"),
        ranges=as_ranges(file.added_lines()),
        deletions=file.deletions(),
    )


def as_ranges(numbers: list[int]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for number in sorted(set(numbers)):
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1] = (ranges[-1][0], number)
        else:
            ranges.append((number, number))
    return ranges
