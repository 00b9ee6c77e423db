"""The files under review, at the head and on the base."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from reviews.reviewers import own_tools
from reviews.reviewers.builtin.python import notebooks
from reviews.reviewers.builtin.source import Shelf, Source, pack, parsed_language
from reviews.reviewers.job import Job
from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile, FileKind, describe
from reviews.rules.changes.languages import PYTHON, language_of
from reviews.rules.record.report import Observation
from reviews.rules.text import decode
from reviews.sources.batches import in_batches
from reviews.sources.git import Git, GitError, git_environment

MAX_FILE_BYTES = 1_000_000
_WORDS_PER_SEARCH = 500

Lines = dict[int, str]


@dataclass
class Analysis:
    """What one analyser found, and which files it really read."""

    observations: list[Observation]
    read: set[str]
    remarks: list[str] = field(default_factory=list)

    def __or__(self, other: "Analysis") -> "Analysis":
        return Analysis(self.observations + other.observations, self.read | other.read, self.remarks + other.remarks)


class Change:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.base, self.head = job.packet.base, job.packet.head
        self._shelf = Shelf()

    @property
    def git(self) -> Git:
        assert self.job.git
        return self.job.git

    def keep_going(self) -> None:
        own_tools.keep_going(self.job)

    @cached_property
    def files(self) -> list[ChangedFile]:
        """The changed files, and those of earlier findings, which are audited by reading them again."""
        files = {file.path: file for file in self.job.packet.files}
        for finding in self.job.packet.prior_findings:
            if finding.path and finding.path not in files:
                files[finding.path] = self._unchanged(finding.path)
        return [file for file in files.values() if file.kind is not FileKind.LINK]

    @cached_property
    def sources(self) -> list[Source]:
        """The files that are text, unless they are too large."""
        if not self.job.git:
            return []
        self.git.run("rev-parse", f"{self.base}^{{tree}}", f"{self.head}^{{tree}}")  # or all would look deleted
        files = [file for file in self.files if file.kind is not FileKind.BINARY]
        # The builtins of a stage share one copy.
        now = self.job.once(_packed_code, self.git, self.head, tuple(f.path for f in files if f.status != "deleted"))
        old_paths = tuple(file.old_path for file in files if file.path in now and file.status != "added")
        then = self.job.once(_packed_code, self.git, self.base, old_paths)
        sources = []
        for file in (file for file in files if file.path in now):
            old = pack("") if self._became_code(file) else then.get(file.old_path)
            before = None if old is None else Source(file, old, self._shelf)
            sources.append(Source(file, now[file.path], self._shelf, before))
        return sources

    def _became_code(self, file: ChangedFile) -> bool:
        """The faults of a text file or a test are new ones once a rename puts them to work."""
        if file.status != "renamed":
            return False
        leaves_tests = self._unchanged(file.old_path).kind is FileKind.TEST and file.kind is FileKind.SOURCE
        return leaves_tests or (bool(language_of(file.path)) and not language_of(file.old_path))

    @cached_property
    def python(self) -> list[Source]:
        return [source for source in self.sources if source.language == PYTHON]

    @cached_property
    def paths(self) -> set[str]:
        """Every file at the head."""
        return set(self.git.list_files(self.head))

    @cached_property
    def base_paths(self) -> set[str]:
        return set(self.git.list_files(self.base))

    @cached_property
    def _not_loaded(self) -> list[ChangedFile]:
        loaded = {source.path for source in self.sources}
        return [file for file in self.files if file.path not in loaded] if self.job.git else []

    @cached_property
    def not_readable(self) -> list[str]:
        return [file.path for file in self._not_loaded if language_of(file.path) and file.path in self.paths]

    @cached_property
    def gone(self) -> list[ChangedFile]:
        """Files that no longer exist at the head, so that nothing in them is left to read."""
        changed = {file.path for file in self.job.packet.files}
        return [
            file
            for file in self._not_loaded
            if file.status == "deleted" or (file.path not in changed and file.path not in self.paths)
        ]

    @cached_property
    def gone_code(self) -> list[ChangedFile]:
        """Also those that a rename turned into something that is not code."""
        retired = [file for file in self.files if file.moves_code and file.kind not in (FileKind.SOURCE, FileKind.TEST)]
        return [*self.gone, *retired]

    def gone_python(self) -> set[str]:
        return {file.path for file in self.gone_code if parsed_language(file.old_path) == PYTHON}

    def read(self, revision: str, paths: Iterable[str]) -> dict[str, Source]:
        """Other files of the repository."""
        asked = list(paths)
        found: dict[str, bytes] = {}
        self.keep_going()
        for batch in in_batches(self.git, revision, asked, MAX_FILE_BYTES):
            self.keep_going()
            found |= {path: pack(_decoded(data)) for path, data in batch.items()}
        return {path: Source(self._unchanged(path), found[path], self._shelf) for path in asked if path in found}

    def files_naming(self, words: Iterable[str], *globs: str) -> set[str]:
        """The files at the head that hold any of these whole words."""
        asked = sorted(set(words))
        paths: set[str] = set()
        for start in range(0, len(asked), _WORDS_PER_SEARCH):
            patterns = [f"-e{word}" for word in asked[start : start + _WORDS_PER_SEARCH]]
            search = ["grep", "-lzwF", "--no-color", "--full-name", "--no-recurse-submodules", *patterns, self.head]
            command = ["git", *search, "--", *(f":(top){glob}" for glob in globs or [""])]
            done = own_tools.run(self.job, command, self.git.path, git_environment())
            if done.returncode not in (0, 1):
                raise GitError(f"git could not search {self.head[:10]}: {done.stderr.decode(errors='replace').strip()}")
            paths |= {name.partition(":")[2] for name in done.stdout.decode(errors="replace").split("\0")[:-1]}
        return paths

    def _unchanged(self, path: str) -> ChangedFile:
        return describe(FileDiff(path, path), self.job.config.files)


def _packed_code(git: Git, revision: str, paths: tuple[str, ...]) -> dict[str, bytes]:
    files = (file for batch in in_batches(git, revision, paths, MAX_FILE_BYTES) for file in batch.items())
    return {path: pack(text) for path, data in files if (text := _code(path, data)) is not None}


def _code(path: str, data: bytes) -> str | None:
    """None where the code cannot be had: LFS keeps it, or it is a notebook that cannot be followed."""
    if data.startswith(b"version https://git-lfs"):
        return None
    return notebooks.as_python(_decoded(data)) if path.lower().endswith(".ipynb") else _decoded(data)


def _decoded(data: bytes) -> str:
    """Most code is ASCII, which needs no guess at its encoding."""
    return data.decode() if data.isascii() and b"\0" not in data else decode(data)
