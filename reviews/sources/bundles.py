"""Commits on their way to a server, as a git bundle, and the bare copy in which the server keeps them."""

import fcntl
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field

from reviews.errors import Refusal, TooLarge
from reviews.rules.values import Setting
from reviews.sources.git import Git, GitError

ObjectId = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")]
_MOST_TIPS = 500
_TOO_LARGE = "Send less history, from a shallow clone, or raise the limit on the server."


class Holdings(Setting):
    """What a server has of a repository."""

    tips: list[ObjectId] = []
    shallow: list[ObjectId] = Field([], description="The commits whose parents it lacks.")
    most_bytes: int


class Bundle(Setting):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    commits: list[ObjectId] = Field(max_length=2, description="Those that the server is to have, with their history.")
    shallow: list[ObjectId] = Field([], description="Where the sender's own history ends.")
    data: bytes = Field(b"", description="Empty where the server lacks nothing.")


@contextmanager
def borrowing(git: Git) -> Iterator[Git]:
    """A bare repository that has another's commits, and takes whatever is written in its place."""
    objects, shallow, hashes = git.text(
        "rev-parse", "--path-format=absolute", "--git-path", "objects", "--git-path", "shallow", "--show-object-format"
    ).split("\n")
    with tempfile.TemporaryDirectory(prefix="review-ledger-") as folder:
        own = _bare(Path(folder) / "copy.git", hashes)
        (own.path / "objects/info/alternates").write_text(objects + "\n")
        if Path(shallow).exists():
            (own.path / "shallow").write_bytes(Path(shallow).read_bytes())
        yield own


def _bare(path: Path, hashes: str) -> Git:
    Git(path.parent).run("init", "--quiet", "--bare", "--template=", f"--object-format={hashes}", str(path))
    return Git(path)


def _shallow(git: Git) -> list[str]:
    file = git.path / "shallow"
    return file.read_text().split() if file.exists() else []


def _has_parents(git: Git, commit: str) -> bool:
    """A commit's own text names its parents, also where a shallow history hides them."""
    header = (git.maybe("cat-file", "commit", commit) or "").partition("\n\n")[0].split("\n")
    return bool(header[0]) and all(git.find_commits(*(line[7:] for line in header if line.startswith("parent "))))


def pack(git: Git, commits: Sequence[str], theirs: Holdings) -> Bundle:
    wanted = [commit for commit in dict.fromkeys(git.find_commits(*commits)) if commit]
    with borrowing(git) as own:
        # Where our history goes deeper than theirs, they may lack the merge base, so all of it is sent.
        deepens = any(commit not in _shallow(own) and _has_parents(own, commit) for commit in theirs.shallow)
        known = [] if deepens else [f"^{tip}" for tip in own.find_commits(*theirs.tips) if tip]
        if not own.text("rev-list", "-1", *wanted, *known):
            return Bundle(commits=wanted)
        for commit in wanted:
            own.run("update-ref", f"refs/heads/{commit}", commit)
        file = own.path / "commits.bundle"
        try:
            own.run("bundle", "create", "--quiet", str(file), "--branches", *known)
        except GitError as error:
            raise GitError(f"{error} A clone made with --filter lacks what the server needs.") from None
        _check_size(file.stat().st_size, theirs.most_bytes)
        return Bundle(commits=wanted, shallow=_shallow(own), data=file.read_bytes())


def _check_size(size: int, most: int) -> None:
    if size > most:
        refusal = TooLarge(f"The size of the commits to send, {size:,} bytes,", "bundle_bytes", most)
        refusal.usage = _TOO_LARGE
        raise refusal


def holdings(folder: Path, most_bytes: int) -> Holdings:
    if not folder.is_dir():
        return Holdings(most_bytes=most_bytes)
    newest = ("for-each-ref", "--sort=-committerdate", f"--count={_MOST_TIPS}", "--format=%(objectname)", "refs/sent")
    return Holdings(tips=Git(folder).text(*newest).split(), shallow=_shallow(Git(folder)), most_bytes=most_bytes)


def unpack(folder: Path, bundle: Bundle, most_bytes: int) -> Git:
    """Only objects are taken from it. A commit counts as here once it has its ref, and so all that it needs."""
    _check_size(len(bundle.data), most_bytes)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock, tempfile.NamedTemporaryFile() as file:
        fcntl.flock(lock, fcntl.LOCK_EX)
        hashes = "sha256" if any(len(commit) == 64 for commit in bundle.commits) else "sha1"
        git = Git(folder) if (folder / "HEAD").exists() else _bare(folder, hashes)
        file.write(bundle.data)
        file.flush()
        if bundle.data and (done := git.attempt("bundle", "unbundle", file.name)).returncode:
            raise _incomplete(done.stderr)
        _mark_ends(git, bundle.shallow)
        if (done := git.attempt("rev-list", "--objects", "--quiet", *bundle.commits, "--not", "--all")).returncode:
            raise _incomplete(done.stderr)
        for commit in bundle.commits:
            git.run("update-ref", f"refs/sent/{commit}", commit)
    return git


def _mark_ends(git: Git, named: list[str]) -> None:
    """A sender cannot cut off history that is here."""
    here = filter(None, git.find_commits(*sorted({*_shallow(git), *named})))
    if ends := [commit for commit in here if not _has_parents(git, commit)]:
        (git.path / "shallow.new").write_text("".join(f"{commit}\n" for commit in ends))
        (git.path / "shallow.new").replace(git.path / "shallow")
    else:
        (git.path / "shallow").unlink(missing_ok=True)


def _incomplete(said: bytes) -> Refusal:
    cause = " ".join(said.decode(errors="replace").split())[:300]
    return Refusal("bad_bundle", f"The commits did not arrive whole. Try again. Git says: {cause}")
