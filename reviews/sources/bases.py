"""Where a local change begins. Where that cannot be told, it is refused: a part must not pass for the whole."""

import re
from dataclasses import dataclass
from functools import cached_property

from reviews.errors import Refusal
from reviews.rules.text import listed
from reviews.sources.git import Git

_SURELY_DEFAULT = ("main", "master")
_USUAL_DEFAULTS = (*_SURELY_DEFAULT, "trunk", "develop")
_DEEPEN = "This is a shallow clone: fetch more of it with `git fetch --unshallow`."


@dataclass(frozen=True)
class _Ref:
    commit: str
    alias_of: str
    upstream: str


class Branches:
    """A repository's local and fetched branches, read once."""

    def __init__(self, git: Git) -> None:
        form = "--format=%(refname) %(objectname) %(symref) %(upstream)"
        lines = git.run("for-each-ref", form, "refs/heads", "refs/remotes").decode(errors="replace").split("\n")[:-1]
        self.git, self._refs = git, {name: _Ref(*rest) for name, *rest in (line.split(" ") for line in lines)}
        remotes = [name.split("/")[2] for name in self._refs if name.startswith("refs/remotes/")]
        self.remote = "origin" if "origin" in remotes else next(iter(remotes), "")

    def local(self, name: str) -> str:
        return self._commit(f"refs/heads/{name}")

    def fetched(self, name: str) -> str:
        return self._commit(f"refs/remotes/{self.remote}/{name}")

    def is_branch(self, name: str) -> bool:
        kinds = ("heads", "remotes", f"remotes/{self.remote}")
        return any(f"refs/{kind}/{name}" in self._refs for kind in kinds) and not set(name) & set("~^@")

    def upstream(self, name: str) -> str:
        """What a remote has of a branch. In a fork's clone, the branch may follow another remote than `origin`."""
        ref = self._refs.get(f"refs/heads/{name}")
        followed = ref.upstream if ref and re.fullmatch(rf"refs/remotes/[^/]+/{re.escape(name)}", ref.upstream) else ""
        return self._commit(followed) or self.fetched(name)

    def newest(self, name: str) -> str:
        local, fetched = self.local(name), self.fetched(name)
        return fetched if fetched and (not local or self.git.is_ancestor(local, fetched)) else local

    @cached_property
    def default(self) -> str:
        """Empty where there is none to be sure of."""
        return next((name for name in self._likely_defaults() if self.local(name) or self.fetched(name)), "")

    def _likely_defaults(self) -> list[str]:
        if not self.remote:
            names = [name.removeprefix("refs/heads/") for name in self._refs]
            is_whole = len(names) == 1 and not self.git.maybe("remote") and not is_shallow(self.git)
            return [*_USUAL_DEFAULTS, *(names if is_whole else [])]
        prefix = f"refs/remotes/{self.remote}/"
        named = [ref.alias_of.removeprefix(prefix)] if (ref := self._refs.get(f"{prefix}HEAD")) else []
        # A clone of a local repository takes whatever was checked out there for the remote's default.
        is_local = (self.git.maybe("config", f"remote.{self.remote}.url") or "").startswith(("/", ".", "file:"))
        if "*" not in (self.git.maybe("config", "--get-all", f"remote.{self.remote}.fetch") or ""):
            # A clone of one branch cannot show that there is no `main` beside it.
            return [*([] if is_local else named), *_SURELY_DEFAULT]
        return [*_USUAL_DEFAULTS, *named] if is_local else [*named, *_USUAL_DEFAULTS]

    def _commit(self, ref: str) -> str:
        return self._refs[ref].commit if ref in self._refs else ""


def default_target(branches: Branches, head: str, *, on_default: bool) -> str:
    """All that is not upstream yet is reviewed. Only where there is none of that is it the last commit."""
    git, default = branches.git, branches.default
    if not default:
        cause = f"None of {listed(list(_USUAL_DEFAULTS))} is here."
        cause = "This clone lacks it, or has only one branch: fetch it." if branches.remote else cause
        raise Refusal(
            "unknown_revision",
            f"There is no default branch to compare with. {cause}{shallow_hint(git)} Or name a base.",
            usage="That is --base REF.",
        )
    upstream = branches.upstream(default)
    if not on_default:
        return upstream or branches.local(default)
    return upstream if upstream and not git.is_ancestor(head, upstream) else _parent(git, head)


def shallow_hint(git: Git) -> str:
    return f" {_DEEPEN}" if is_shallow(git) else ""


def is_shallow(git: Git) -> bool:
    return git.maybe("rev-parse", "--is-shallow-repository") == "true"


def _parent(git: Git, sha: str) -> str:
    # The commit's own text still names the parent that a shallow clone lacks.
    parent = re.search(r"^parent (\w+)", git.text("cat-file", "commit", sha).split("\n\n", 1)[0], re.MULTILINE)
    if parent is None:
        return git.empty_tree()
    if not git.find_commit(parent[1]):
        raise Refusal("unknown_revision", f"The parent of {sha[:10]} is missing. {_DEEPEN}")
    return parent[1]
