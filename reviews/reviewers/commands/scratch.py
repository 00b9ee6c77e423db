"""A command's own folder: a copy of the head, its packet and a place for temporary files."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reviews.errors import Refusal
from reviews.keys import OPEN_THE_LEDGER
from reviews.reviewers import own_tools
from reviews.reviewers.commands.confinement import confinement
from reviews.reviewers.commands.folders import private_folder, search_path
from reviews.reviewers.commands.process import Runner
from reviews.reviewers.job import Job
from reviews.rules.changes.diff import SYMLINK_MODE
from reviews.rules.policy import agents
from reviews.rules.text import decode
from reviews.secrets.masking import mask
from reviews.sources.git import Git, GitError
from reviews.sources.partial_clones import fetch_missing_files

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


@contextlib.contextmanager
def scratch_copy(job: Job) -> Iterator[Runner]:
    """A runner whose folder holds the head. Raises `Interrupted`, `Refusal` or `OSError` if it cannot be made."""
    source = job.git if job.reviewer.checkout and not (job.reviewer.agent and job.votes) else None
    origin = source and job.once(_read_origin, source, job.packet.base, job.packet.head)
    with private_folder() as (root, cleaner_pipe):
        folder, environment = root / "checkout", _environment(job, root)
        confined = confinement(job, root, origin.objects if origin else None)
        for new in (folder, root / "tmp"):
            new.mkdir(mode=0o700)
        (root / "packet.json").write_text(mask(job.packet.model_dump_json()), encoding="utf-8")
        if source and origin:
            _check_out(job, origin, folder, environment)
            if _LINK_IN_INDEX in (folder / ".git/index").read_bytes():
                _disarm_links(Git(folder), job.once(_read_links, source, origin.branches["review"]))
        _write_documents(job.documents, folder)
        if job.reviewer.agent:
            _set_instructions_aside(folder)
            _write_documents(agents.FILES.get(job.reviewer.agent, {}), folder)
        yield Runner(folder, environment, job.deadline, job.stop, (cleaner_pipe,), confined)


def _environment(job: Job, root: Path) -> dict[str, str]:
    if withheld := [name for name in job.reviewer.env if name in OPEN_THE_LEDGER and name in os.environ]:
        raise Refusal("bad_policy", f"Its env names {withheld[0]}, which opens the ledger itself. Use another name.")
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
    fetch_missing_files(source, source.path / objects, commits[0])
    branches = dict(zip(("review", "base"), commits, strict=False))
    return _Origin(branches, (source.path / objects).resolve(), (source.path / shallow).resolve())


def _read_links(source: Git, commit: str) -> list[bytes]:
    entries = source.run("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")
    return [entry.partition(b"\t")[2] for entry in entries if entry.startswith(SYMLINK_MODE.encode())]


def _check_out(job: Job, origin: _Origin, copy: Path, environment: dict[str, str]) -> None:
    """A repository that borrows the source's objects, so that nothing is copied and the source knows nothing of it."""
    folder = copy / ".git"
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
    done = own_tools.run(job, ["git", "read-tree", "--reset", "-u", "HEAD"], copy, environment | PLAIN_GIT)
    if done.returncode:
        raise GitError(f"git failed in its scratch copy: {decode(done.stderr).strip()}")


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


def _set_instructions_aside(folder: Path) -> None:
    """Under another name, an agent can still read them as it reads any file, and loads none."""
    for parent, folders, files in os.walk(folder, topdown=False):
        for name in (name for name in (*folders, *files) if name.casefold() in agents.LOADED):
            os.rename(Path(parent, name), Path(parent, f"{name}.not-loaded-{secrets.token_hex(2)}"))


def _write_documents(documents: dict[str, str], folder: Path) -> None:
    for name, text in documents.items():
        path = Path(os.path.realpath(folder / name))
        if not path.is_relative_to(folder) or path.is_relative_to(folder / ".git") or path.is_dir():
            path = folder / f"document-{Path(name).name}"
            path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
