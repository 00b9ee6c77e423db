"""A command's own folder: a copy of the head, its packet and a place for temporary files."""

import contextlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from reviews.errors import Refusal
from reviews.reviewers.commands.cleaner import private_folder
from reviews.reviewers.commands.process import Ending, Finished, Runner
from reviews.reviewers.job import Job
from reviews.rules.changes.diff import SYMLINK_MODE
from reviews.sources.git import Git

_KEPT_VARIABLES = ("HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR")
# Without the user's settings no filter is defined, whatever the change's .gitattributes asks for.
PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
_GIT_SETTINGS = f"""
[core]
    repositoryFormatVersion = 0
    ignoreCase = {{ignores_case}}
    precomposeUnicode = true
    hooksPath = {os.devnull}
    attributesFile = {os.devnull}
    fsmonitor = false
    autocrlf = false
[user]
    name = Review Ledger
    email = review-ledger@localhost
[commit]
    gpgSign = false
[gc]
    auto = 0
[maintenance]
    auto = false
"""
_SHA256 = "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
_LINK_IN_INDEX = int(SYMLINK_MODE, 8).to_bytes(4)  # how git's index stores that mode


class Interrupted(Exception):
    """A step of our own, in the scratch copy, did not finish."""

    def __init__(self, finished: Finished) -> None:
        super().__init__(finished.errors)
        self.finished = finished


@contextlib.contextmanager
def scratch_copy(job: Job) -> Iterator[Runner]:
    """A runner whose folder holds the head. Raises `Interrupted`, `Refusal` or `OSError` if it cannot be made."""
    with private_folder(search_path()) as (root, cleaner_pipe):
        folder = root / "checkout"
        for new in (folder, root / "tmp"):
            new.mkdir(mode=0o700)
        (root / "packet.json").write_text(job.packet.model_dump_json(), encoding="utf-8")
        runner = Runner(folder, _environment(job, root), job.deadline, job.stop, (cleaner_pipe,))
        if job.git and job.reviewer.checkout:
            origin = job.once(_read_origin, job.git, job.packet.base, job.packet.head)
            _check_out(origin, runner)
            if _LINK_IN_INDEX in (folder / ".git/index").read_bytes():
                _disarm_links(Git(folder), job.once(_read_links, job.git, origin.branches["review"]))
        _write_documents(job.documents, folder)
        yield runner


def run_git(runner: Runner, *args: str, watched: bool = True) -> None:
    """Git in the scratch copy, under the deadline, for steps that may take long."""
    plain = replace(runner, environment=runner.environment | PLAIN_GIT)
    command = ["git", "-c", f"core.hooksPath={os.devnull}", *args]
    finished = plain.run(command, 64_000, as_log=True) if watched else plain.run_own(command)
    if finished.ending is not Ending.EXITED or finished.code:
        raise Interrupted(finished)


def search_path() -> str:
    # A relative entry would let the change supply the program. Our own scripts, such as ruff, come last.
    folders = [*filter(os.path.isabs, os.get_exec_path()), os.path.dirname(sys.executable)]
    return os.pathsep.join(dict.fromkeys(folders))


def _environment(job: Job, root: Path) -> dict[str, str]:
    wanted = {*_KEPT_VARIABLES, *job.reviewer.env}
    kept = {name: os.environ[name] for name in os.environ if name in wanted or name.startswith("LC_")}
    return {
        "TERM": "dumb",
        "NO_COLOR": "1",
        **kept,
        "PATH": search_path(),
        "TMPDIR": str(root / "tmp"),
        "GIT_CEILING_DIRECTORIES": str(root),
        "GIT_TERMINAL_PROMPT": "0",
        "REVIEW_PACKET": str(root / "packet.json"),
    }


@dataclass(frozen=True)
class _Origin:
    """What every copy of one head needs to know of its repository."""

    branches: dict[str, str]
    objects: Path
    shallow: Path


def _read_origin(source: Git, base: str, head: str) -> _Origin:
    # It names the commits up to the first that is missing. The base of a first commit is none.
    wanted = [f"{revision}^{{commit}}" for revision in (head, base) if revision]
    answer = source.text("rev-parse", "--git-path", "objects", "--git-path", "shallow", "--revs-only", *wanted)
    objects, shallow, *commits = answer.split("\n")
    if not commits:
        raise Refusal("unknown_revision", f"{source.path} has no commit {head[:40]}.")
    branches = dict(zip(("review", "base"), commits, strict=False))
    return _Origin(branches, (source.path / objects).resolve(), (source.path / shallow).resolve())


def _read_links(source: Git, commit: str) -> list[bytes]:
    entries = source.run("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")
    return [entry.partition(b"\t")[2] for entry in entries if entry.startswith(SYMLINK_MODE.encode())]


def _check_out(origin: _Origin, runner: Runner) -> None:
    """A repository that borrows the source's objects, so that nothing is copied and the source knows nothing of it."""
    folder = runner.folder / ".git"
    for inner in ("objects/info", "refs/heads"):
        (folder / inner).mkdir(parents=True)
    (folder / "HEAD").write_text("ref: refs/heads/review\n")
    (folder / "objects/info/alternates").write_bytes(bytes(origin.objects) + b"\n")
    if origin.shallow.exists():
        (folder / "shallow").write_bytes(origin.shallow.read_bytes())
    hashes = _SHA256 if len(origin.branches["review"]) == 64 else ""
    (folder / "config").write_text(_GIT_SETTINGS.format(ignores_case=(folder / "head").exists()) + hashes)
    for name, sha in origin.branches.items():
        (folder / "refs/heads" / name).write_text(f"{sha}\n")
    # Nothing foreign has run here yet, so this git starts no other program.
    run_git(runner, "read-tree", "--reset", "-u", "HEAD", watched=False)


def _disarm_links(copy: Git, names: list[bytes]) -> None:
    """A link that leads out becomes a file that holds its target's name, as on a system without links."""
    leaving = [name for name in names if _leads_out(copy.path / os.fsdecode(name), copy.path)]
    for name in leaving:
        link = copy.path / os.fsdecode(name)
        target = os.readlink(link)
        link.unlink()
        link.write_bytes(os.fsencode(target))
    if leaving:
        # So that git sees no change, and a fixer commits none.
        copy.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=b"\0".join(leaving) + b"\0", env=PLAIN_GIT)


def _leads_out(link: Path, folder: Path) -> bool:
    if not link.is_symlink():
        return False
    try:
        target = os.path.realpath(link, strict=True)
    except FileNotFoundError:
        target = os.path.realpath(link)
    except OSError:
        return True
    return not Path(target).is_relative_to(folder)


def _write_documents(documents: dict[str, str], folder: Path) -> None:
    for name, text in documents.items():
        path = Path(os.path.realpath(folder / name))
        if not path.is_relative_to(folder) or path.is_relative_to(folder / ".git") or path.is_dir():
            path = folder / f"document-{Path(name).name}"
            path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
