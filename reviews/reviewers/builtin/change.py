"""The files under review, at the head and on the base."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from reviews.reviewers import own_tools
from reviews.reviewers.builtin.python import notebooks
from reviews.reviewers.builtin.source import Source, parsed_language
from reviews.reviewers.job import Job
from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile, FileKind, describe
from reviews.rules.changes.languages import PYTHON, language_of
from reviews.rules.record.report import Observation
from reviews.rules.text import decode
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
        now = self.git.read_files(self.head, [file.path for file in files], MAX_FILE_BYTES)
        old_paths = [file.old_path for file in files if file.path in now and file.status != "added"]
        then = self.git.read_files(self.base, old_paths, MAX_FILE_BYTES)
        sources = []
        for file in files:
            if (text := _code(file.path, now.get(file.path))) is not None:
                old = "" if self._became_code(file) else _code(file.old_path, then.get(file.old_path))
                sources.append(Source(file, text, None if old is None else Source(file, old)))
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
        self.keep_going()
        found = self.git.read_files(revision, paths, MAX_FILE_BYTES)
        return {path: Source(self._unchanged(path), decode(data)) for path, data in found.items()}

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


def _code(path: str, data: bytes | None) -> str | None:
    """None where the code cannot be had: LFS keeps it, or it is a notebook that cannot be followed."""
    if data is None or data.startswith(b"version https://git-lfs"):
        return None
    return notebooks.as_python(decode(data)) if path.lower().endswith(".ipynb") else decode(data)
