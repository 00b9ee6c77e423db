"""Uncommitted work as a change. It is committed in a repository of its own, so the checkout is not touched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviews.errors import Refusal
from reviews.rules.limits import Limits
from reviews.rules.text import listed
from reviews.rules.vocabulary import ArtifactKind
from reviews.sources.bundles import borrowing
from reviews.sources.change import Change
from reviews.sources.checkout import Checkout, git_change
from reviews.sources.git import Git

_NOBODY = {f"GIT_{who}_{key}": "preview" for who in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


@contextmanager
def uncommitted(checkout: Checkout, limits: Limits, *, staged: bool, base: str | None) -> Iterator[Change | None]:
    """The index, or the work tree with its untracked files, against `base` or else HEAD. None if they are the same."""
    if not checkout.top:
        raise Refusal("not_a_repository", f"{checkout.name} is bare, so it has no uncommitted work.")
    work = Git(checkout.top)
    if base and not work.find_commit(base):
        raise Refusal("unknown_revision", f"The revision '{base}' does not exist in this repository.")
    head = work.find_commit("HEAD")
    with borrowing(work) as own:
        # `git commit -a` shows its hooks another index than the usual one.
        index = Path(os.environ.get("GIT_INDEX_FILE") or work.text("rev-parse", "--git-path", "index"))
        if (index := checkout.top / index).exists():
            shutil.copy2(index, own.path / "index")
        aside = {"GIT_INDEX_FILE": str(own.path / "index"), "GIT_OBJECT_DIRECTORY": str(own.path / "objects")}
        if unmerged := work.run("ls-files", "--unmerged", "--format=%(path)", env=aside).decode(errors="replace"):
            paths = list(dict.fromkeys(unmerged.splitlines()))
            raise Refusal("merge_conflicts", f"There are unresolved merge conflicts in {listed(paths)}.")
        if not staged:
            work.run("-c", "core.splitIndex=false", "add", "--all", env=aside)
        tree = work.run("-c", "core.splitIndex=false", "write-tree", env=aside).decode().strip()
        parents = ["-p", head] if head else []
        commit = own.run("commit-tree", "--no-gpg-sign", "-m", "Uncommitted work", *parents, tree, env=_NOBODY)
        target = work.find_commit(base or "HEAD") or own.empty_tree()
        try:
            change = git_change(
                own, limits, target=target, head=commit.decode().strip(), kind=ArtifactKind.COMMIT, name="preview"
            )
        except Refusal as refusal:
            if refusal.code != "empty_diff":
                raise
            change = None
        yield change
