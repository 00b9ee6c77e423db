"""A bare copy of a repository on this host. It has no stored remote, and the token travels in the environment."""

import base64
import fcntl
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviews.forges.errors import ForgeError, Unavailable
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull
from reviews.rules.text import clean, shorten
from reviews.sources.environment import git_environment
from reviews.sources.git import Git

QUEUES = "refs/review-ledger/queues"
_DEFAULT = "refs/review-ledger/default"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
_DENIED = ("could not read Username", "Authentication failed", "error: 403", "error: 401", "not found", "denied")
_GONE = ("not our ref", "couldn't find remote ref", "unadvertised object", "no such remote ref")


class Mirror:
    def __init__(self, path: Path, remote: Remote) -> None:
        self.git, self.remote = Git(path), remote

    def fetch_pull(self, pull: Pull) -> str:
        """Brings its head, and gives the present tip of its base. A fork's commits come through the base repository."""
        base = f"refs/heads/{pull.base_branch}"
        if not self._fetch(f"+{base}:{base}", _pull_ref(pull.number)) or not self.fetch_commit(pull.head_sha):
            raise Unavailable(
                f"{self.remote.name}'s git server does not have the head {pull.head_sha[:10]} and its base yet."
            )
        return self.git.text("rev-parse", "--verify", base)

    def fetch_head(self, number: int, *commits: str) -> bool:
        """Brings a pull request's head, unless these commits of it are here already. Whether they all are now."""
        if not (commits and all(map(self.holds, commits))):
            self._fetch(_pull_ref(number))
        return all(map(self.fetch_commit, commits))

    def fetch_commit(self, commit: str) -> bool:
        """Whether it is here now. It is asked for by its id: a forge keeps the ones that a force-push left behind."""
        return self.holds(commit) or self._fetch(f"+{commit}:refs/review-ledger/kept/{commit}")

    def fetch_landings(self) -> str:
        """Brings the default branch and the merge queues. Gives the branch's tip, or nothing if it has no commit."""
        queues = f"+refs/heads/gh-readonly-queue/*:{QUEUES}/*"
        found = self._fetch(f"+HEAD:{_DEFAULT}", queues, options=("--prune",))
        return self.git.text("rev-parse", "--verify", _DEFAULT) if found else ""

    def default_tip(self) -> str:
        """Without fetching it."""
        with self._locked():
            done = self._ask_server(("ls-remote",), "HEAD")
        self._check(done, "read")
        return done.stdout.decode(errors="replace").partition("\t")[0]

    def push(self, branch: str, old: str, new: str) -> None:
        """Moves the branch only if it is still at `old`. Pushing the same again changes nothing."""
        ref = f"refs/heads/{branch}"
        done = self._ask_server(
            ("push", "--porcelain", "--no-verify", f"--force-with-lease={ref}:{old}"), f"{new}:{ref}"
        )
        refused = [line for line in done.stdout.decode(errors="replace").split("\n") if line.startswith("!")]
        if refused and "stale info" in refused[0]:
            raise ForgeError("lease_lost", f"{branch} is no longer at {old[:10]}.")
        if refused:
            raise ForgeError(
                "github_refused", f"{self.remote.name} refused the push: {refused[0].rpartition(chr(9))[2]}"
            )
        self._check(done, "read and write")

    def is_clean_merge(self, commit: str, base: str, head: str) -> bool:
        """Whether it has the files that merging `head` onto `base` gives, and nothing else."""
        with self.git.on_trial() as trial:
            merged = trial.maybe("merge-tree", "--write-tree", "--no-messages", base, head)
        return merged == self.git.text("rev-parse", f"{commit}^{{tree}}")

    def holds(self, commit: str) -> bool:
        return self.git.path.is_dir() and bool(self.git.find_commit(commit))

    def _fetch(self, *refspecs: str, options: tuple[str, ...] = ()) -> bool:
        with self._locked():
            done = self._ask_server((*_FETCH, *options), *refspecs)
        if done.returncode and any(words in done.stderr.decode(errors="replace") for words in _GONE):
            return False
        self._check(done, "read")
        return True

    @contextmanager
    def _locked(self) -> Iterator[None]:
        path = self.git.path
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.is_dir():
                draft = path.with_suffix(".new")
                Git(path.parent).run("init", "--quiet", "--bare", "--template=", str(draft))
                # Earlier heads lose their refs at a force-push, and later rounds compare with them.
                Git(draft).run("config", "gc.pruneExpire", "never")
                draft.rename(path)
            yield

    def _ask_server(self, command: tuple[str, ...], *refspecs: str) -> subprocess.CompletedProcess[bytes]:
        url = f"{self.remote.settings.url}/{self.remote.slug}.git"
        secret = base64.b64encode(self.remote.git_credentials().encode()).decode()
        settings = [
            (f"http.{url}.extraHeader", ""),
            (f"http.{url}.extraHeader", f"Authorization: Basic {secret}"),
            (f"http.{url}.followRedirects", "false"),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", "60"),
            ("credential.helper", ""),
            ("core.hooksPath", os.devnull),
        ]
        env = git_environment(settings) | {"GIT_ASKPASS": ""}
        return self.git.attempt(*command, "--", url, *refspecs, env=env)

    def _check(self, done: subprocess.CompletedProcess[bytes], level: str) -> None:
        if not done.returncode:
            return
        said = shorten(" ".join(clean(done.stderr.decode(errors="replace")).split()), 300)
        if any(words in said for words in _DENIED):
            message = f"{self.remote.name} refused git access to {self.remote.slug}."
            raise ForgeError("github_permission", f"{message} {self.remote.git_permission.format(level=level)}")
        if "error: 301" in said:
            raise ForgeError("github_moved", f"{self.remote.slug} has moved. Connect the repository to its new name.")
        raise Unavailable(f"git could not reach {self.remote.name}: {said}")


def _pull_ref(number: int) -> str:
    return f"+refs/pull/{number}/head:refs/pull/{number}/head"
