"""Reading a git repository. Nothing here touches a work tree, an index or a branch."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reviews.errors import Refusal, TooLarge
from reviews.rules.limits import Limits
from reviews.rules.record.packet import Commit
from reviews.rules.text import clean
from reviews.sources.environment import git_environment, vouching_options

# As in a bare repository, the work tree's .gitattributes are not read: the change's own could hide it.
_PLAIN = ("-c", "core.bare=true")
_DIFF = (
    *_PLAIN,
    *("diff-tree", "-r", "-M", "-l5000", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"),
)
_MOST_COMMITS = 250
_MOST_PATHS_NAMED = 1_000
_BIG_FILE = 512 * 2**20  # git takes a larger one for binary


class GitError(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("git_failed", message)


@dataclass(frozen=True)
class Git:
    """`path` is a git directory, or any folder that git finds one from."""

    path: Path
    new_objects: str = ""  # a folder that takes what git writes, in place of the repository

    @contextmanager
    def on_trial(self) -> Iterator["Git"]:
        """For a trial merge, whose objects must not land in the user's repository."""
        objects = self.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
        with tempfile.TemporaryDirectory(prefix="review-ledger-") as folder:
            (Path(folder) / "info").mkdir()
            (Path(folder) / "info" / "alternates").write_text(objects + "\n")
            yield Git(self.path, folder)

    def attempt(
        self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        with self._started(*args, env=env) as git:
            output, errors = git.communicate(stdin)
        return subprocess.CompletedProcess(git.args, git.returncode, output, errors)

    @contextmanager
    def _started(self, *args: str, env: dict[str, str] | None = None) -> Iterator[subprocess.Popen[bytes]]:
        pipe = subprocess.PIPE
        env = (env or {}) | ({"GIT_OBJECT_DIRECTORY": self.new_objects} if self.new_objects else {})
        try:
            command = ["git", *vouching_options(self.path), "-C", str(self.path), *args]
            git = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=git_environment() | env)
        except FileNotFoundError:
            raise GitError("git is not installed, or not on PATH.") from None
        with git:
            try:
                yield git
            except BaseException:
                git.kill()
                raise

    def run(self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.returncode:
            raise GitError(f"git failed in {self.path}: {_text(done.stderr)}")
        return done.stdout

    def text(self, *args: str) -> str:
        return _text(self.run(*args))

    def maybe(self, *args: str) -> str | None:
        """The output, or None where git answers no."""
        done = self.attempt(*args)
        return None if done.returncode else _text(done.stdout)

    def find_commit(self, ref: str) -> str | None:
        if not ref or "\0" in ref:
            return None
        return self.maybe("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def find_commits(self, *refs: str) -> list[str | None]:
        """In one process."""
        asked = "".join(f"{ref}^{{commit}}\n" if ref and not set(ref) & set("\r\n\0") else "\n" for ref in refs)
        done = self.attempt("cat-file", "--batch-check=%(objectname)", stdin=os.fsencode(asked))
        if done.returncode:
            # It gives up on all of them over a name such as `main@{upstream}` that leads nowhere.
            return [self.find_commit(ref) for ref in refs]
        return [None if b" " in answer else answer.decode() for answer in done.stdout.splitlines()]

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return self.maybe("merge-base", "--is-ancestor", ancestor, descendant) is not None

    def empty_tree(self) -> str:
        """The base of a first commit."""
        return self.text("hash-object", "-t", "tree", "--stdin")

    def diff(self, base: str, head: str, limits: Limits) -> str:
        self._refuse_early(base, head, limits)
        with self._started(*_DIFF, "-p", "--full-index", base, head) as git:
            assert git.stdout and git.stderr
            output = git.stdout.read(limits.diff_bytes + 1)
            if len(output) > limits.diff_bytes:
                raise TooLarge("The diff's size in bytes", "diff_bytes", limits.diff_bytes)
            errors = git.stderr.read()
        if git.returncode:
            raise GitError(f"git could not compare {base[:10]} with {head[:10]}: {_text(errors)}")
        return clean(output.decode(errors="replace"))

    def diff_past_rebase(self, old_head: str, new_base: str, new_head: str, limits: Limits) -> str | None:
        """What the new head has that the old one, put on the new base, would not. None where they conflict."""
        with self.on_trial() as git:
            rebased = git.maybe(*_PLAIN, "merge-tree", "--write-tree", "--no-messages", new_base, old_head)
            return git.diff(rebased, new_head, limits) if rebased else None

    def _refuse_early(self, base: str, head: str, limits: Limits) -> None:
        """Where the trees alone show that a diff is beyond a limit, since making that diff is slow."""
        fields = _fields(self.run(*_DIFF, "--no-renames", "--raw", "-z", base, head))
        entries = [(path, *entry.split()[2:]) for entry, path in zip(fields[::2], fields[1::2], strict=True)]
        added = {path: new for path, _, new, status in entries if status == "A"}
        deleted = [old for _, old, _, status in entries if status == "D"]
        # An addition and a deletion may be one rename; the exact count follows once the diff is parsed.
        if len(entries) - min(len(added), len(deleted)) > limits.diff_files:
            raise TooLarge("The number of changed files", "diff_files", limits.diff_files)
        size = self._sizes(list(added.values()))
        shown = {path: size[blob] for path, blob in added.items() if size[blob] < _BIG_FILE}
        if sum(shown.values()) > limits.diff_bytes:
            # A rename hides at most twice the size of the file that went.
            allowed = limits.diff_bytes + 2 * sum(map(self._sizes(deleted).__getitem__, deleted))
            largest = sorted(shown, key=shown.__getitem__)[-_MOST_PATHS_NAMED:]
            search = (*_PLAIN, "grep", "-I", "-l", "-z", "--full-name", "-F", "-e", "", head, "--")
            texts = _fields(self.attempt(*search, *(f":(top,literal){path}" for path in largest)).stdout)
            if sum(shown.get(name.removeprefix(f"{head}:"), 0) for name in texts) > allowed:
                raise TooLarge("The diff's size in bytes", "diff_bytes", limits.diff_bytes)

    def _sizes(self, blobs: list[str]) -> dict[str, int]:
        """0 for what is not here, such as a submodule's commit."""
        if not blobs:
            return {}
        answers = self.run("cat-file", "--batch-check=%(objectsize)", stdin="\n".join([*blobs, ""]).encode())
        return {
            blob: int(size) if size.isdigit() else 0 for blob, size in zip(blobs, answers.splitlines(), strict=True)
        }

    def renames(self, old: str, new: str) -> dict[str, str]:
        fields = _fields(self.run(*_DIFF, "--diff-filter=R", "--name-status", "-z", old, new))
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def commits(self, base: str, head: str) -> list[Commit]:
        """The change's newest commits, oldest first."""
        log = ("log", "--reverse", "-z", f"-{_MOST_COMMITS}", "--format=%H%x00%an <%ae>%x00%B")
        fields = _fields(self.run(*log, head, f"^{base}", "--"))
        return [
            Commit(sha=sha, author=author, message=message.strip())
            for sha, author, message in zip(fields[0::3], fields[1::3], fields[2::3], strict=True)
        ]

    def list_files(self, revision: str) -> list[str]:
        return _fields(self.run("ls-tree", "-r", "-z", "--full-tree", "--name-only", revision))

    def read_files(self, revision: str, paths: Iterable[str], max_bytes: int | None = None) -> dict[str, bytes]:
        """The files that exist at a revision and are not too large. A symbolic link reads as its target's name."""
        asked = [path for path in dict.fromkeys(paths) if _is_tree_path(path)]
        if not asked:
            return {}
        # Told to buffer, git says nothing until the flush, so neither side waits on a full pipe.
        with self._started("cat-file", "--batch-command", "--buffer") as git:
            assert git.stdin and git.stdout
            with suppress(BrokenPipeError):
                git.stdin.write("".join([*(f"info {revision}:{path}\n" for path in asked), "flush\n"]).encode())
                git.stdin.flush()
            found = {}
            for path in asked:
                words = git.stdout.readline().rstrip(b"\n").split(b" ")
                is_blob = len(words) == 3 and words[1] == b"blob" and words[2].isdigit()
                if is_blob and (max_bytes is None or int(words[2]) <= max_bytes):
                    found[path] = (words[0], int(words[2]))
            output, errors = git.communicate(b"".join(b"contents %s\n" % blob for blob, _ in found.values()))
        if git.returncode:
            raise GitError(f"git failed in {self.path}: {_text(errors)}")
        files, at = {}, 0
        for path, (_, size) in found.items():
            start = output.index(b"\n", at) + 1
            files[path], at = output[start : start + size], start + size + 1
        return files


def _is_tree_path(path: str) -> bool:
    return not set(path) & set("\n\0") and not path.endswith("\r") and not set(path.split("/")) & {"", ".", ".."}


def _text(output: bytes) -> str:
    return clean(output.decode(errors="replace")).strip()


def _fields(output: bytes) -> list[str]:
    return output.decode(errors="replace").split("\0")[:-1]
