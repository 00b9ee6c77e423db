"""Finding the change that a developer means in a local repository."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from reviews.errors import Refusal
from reviews.rules.changes.files import FileTable
from reviews.rules.globs import matches
from reviews.rules.limits import Limits
from reviews.rules.record.packet import Commit
from reviews.rules.text import listed
from reviews.rules.vocabulary import ArtifactKind
from reviews.sources.bases import Branches, default_target, shallow_hint
from reviews.sources.change import Change
from reviews.sources.environment import git_environment
from reviews.sources.git import Git


@dataclass(frozen=True)
class Checkout:
    git_dir: Path  # shared by all worktrees of a repository
    work: Git  # where HEAD and the user's files are
    top: Path | None  # None in a bare repository

    @property
    def name(self) -> str:
        return self.git_dir.parent.name if self.git_dir.name == ".git" else self.git_dir.name.removesuffix(".git")


def find_checkout(path: Path) -> Checkout:
    if not path.exists():
        raise Refusal("not_a_repository", f"{path} does not exist.")
    work = Git(path if path.is_dir() else path.parent)
    done = work.attempt("rev-parse", "--path-format=absolute", "--git-common-dir")
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        cause = "is not a git repository" if "not a git repository" in said else f"cannot be opened: {said}"
        raise Refusal("not_a_repository", f"{path.absolute()} {cause}.")
    top = work.maybe("rev-parse", "--show-toplevel")
    return Checkout(Path(done.stdout.decode(errors="replace").rstrip("\n")).resolve(), work, Path(top) if top else None)


def branch_at(checkout: Checkout, head: str | None = None) -> tuple[str, str]:
    """The commit, and its branch: empty for the default branch, and for a commit that no one branch ends in."""
    known = Branches(Git(checkout.git_dir))
    name, commit = _find(checkout.work, known, head or "HEAD")
    branch = _branch_of(checkout.work, known, name, commit)
    return commit, "" if branch == known.default else branch


def local_change(
    checkout: Checkout, limits: Limits, *, base: str | None = None, head: str | None = None, branch: str = ""
) -> Change:
    """`head` against its merge base with `base`, which by default is the default branch as it is upstream.

    `branch` names the head where git cannot, as in a CI job's checkout.
    """
    work, git = checkout.work, Git(checkout.git_dir)
    checked_out = work.find_commit("HEAD") if head is None or checkout.top else None
    if head is None and not checked_out:
        raise Refusal("no_commits", f"{checkout.name} has no commits yet. Commit something, then review it.")
    if head is None and checkout.top:
        _refuse_uncommitted(work)
    known = Branches(git)
    head, head_sha = _find(work, known, head or "HEAD")
    branch, default = branch or _branch_of(work, known, head, head_sha), known.default
    on_default = bool(default) and (branch == default if branch else git.is_ancestor(head_sha, known.newest(default)))
    target = default_target(known, head_sha, on_default=on_default) if base is None else _find(work, known, base)[1]
    named = bool(branch) and not on_default
    change = git_change(
        git,
        limits,
        target=target,
        head=head_sha,
        kind=ArtifactKind.BRANCH if named else ArtifactKind.COMMIT,
        name=branch if named else head_sha,
    )
    return replace(
        change,
        tip=(known.local(branch) or known.fetched(branch)) if named else "",
        # A name such as HEAD~2 would mean another commit after the next push.
        named_base="" if base is None else base if known.is_branch(base) else target,
        base_is_guess=base is None and on_default,
        warnings=_untracked_warning(checkout.top) if checkout.top and head_sha == checked_out else [],
    )


def git_change(git: Git, limits: Limits, *, target: str, head: str, kind: ArtifactKind, name: str) -> Change:
    """`head` against its merge base with `target`, which is the empty tree for a first commit."""
    base = git.maybe("merge-base", target, head) or (target if target == git.empty_tree() else "")
    if not base:
        cause = shallow_hint(git) or " They have no history in common."
        raise Refusal("unknown_revision", f"{head[:10]} has no merge base with {target[:10]}.{cause}")
    diff = git.diff(base, head, limits)
    if not diff:
        cause = "has no commits beyond its base" if head == base else f"changes nothing against its base {base[:10]}"
        message = f"The diff is empty: {head[:10]} {cause}."
        raise Refusal("empty_diff", f"{message} Commit your work, or name another base.")
    behind = 0 if base == target else int(git.text("rev-list", "--count", f"{base}..{target}"))
    if behind:
        _refuse_conflicts(git, target, head)
    commits = git.commits(base, head)
    return Change(
        kind=kind,
        name=name,
        head=head,
        base=base,
        target=target,
        diff=diff,
        git=git,
        commits=commits,
        title=commits[0].message.split("\n", 1)[0] if commits else "",
        description="\n\n".join(commit.message for commit in commits),
        authors=authors_of(commits),
        behind=behind,
    )


def authors_of(commits: list[Commit]) -> list[str]:
    people = (re.fullmatch(r"(.*) <(.*)>", commit.author) for commit in commits)
    return list(dict.fromkeys(part for person in people if person for part in person.groups() if part))


def branch_tip(git: Git, branch: str) -> str | None:
    return git.find_commit(f"refs/heads/{branch}") or Branches(git).fetched(branch) or None


def branches(git: Git) -> list[str]:
    """Local branches and then the fetched ones, the most recently committed to first."""
    listing = ("for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)")
    local, fetched = (git.text(*listing, refs).split() for refs in ("refs/heads", "refs/remotes"))
    return local + [name for name in fetched if name.partition("/")[2] not in (*local, "HEAD")]


def default_branch(git: Git) -> tuple[str, str]:
    """Its name and its newest commit, local or fetched; both empty where there is none."""
    known = Branches(git)
    return known.default, known.newest(known.default)


def _find(work: Git, known: Branches, ref: str) -> tuple[str, str]:
    """The name that it was found under, and its commit. A clone for CI has `origin/main` and no `main`."""
    names = [ref, *([f"refs/remotes/{known.remote}/{ref}"] if known.remote and ref else [])]
    for name in names:
        if commit := work.find_commit(name):
            return name, commit
    hint = shallow_hint(work) or (" If it is a branch of the remote, fetch it." if known.remote else "")
    raise Refusal("unknown_revision", f"The revision '{ref}' does not exist in this repository.{hint}")


def _branch_of(work: Git, known: Branches, ref: str, sha: str) -> str:
    full = work.maybe("rev-parse", "--symbolic-full-name", "--verify", "--quiet", "--end-of-options", ref) or ""
    for prefix in ("refs/heads/", f"refs/remotes/{known.remote}/"):
        if full.startswith(prefix):
            return full.removeprefix(prefix)
    tips = work.text("for-each-ref", f"--points-at={sha}", "--format=%(refname:lstrip=2)", "refs/heads").split()
    if not tips and known.remote:
        fetched = work.text(
            "for-each-ref", f"--points-at={sha}", "--format=%(refname:lstrip=3)", f"refs/remotes/{known.remote}"
        )
        tips = [name for name in fetched.split() if name != "HEAD"]
    return known.default if known.default in tips else tips[0] if len(tips) == 1 else ""


def _untracked_warning(top: Path) -> list[str]:
    untracked = Git(top).run("ls-files", "--others", "--exclude-standard", "-z").decode(errors="replace").split("\0")
    code = FileTable().code
    sources = [path for path in untracked[:-1] if matches(path.rpartition("/")[2], code)]
    return (
        [f"Git does not track {listed(sources)}, so nobody reviewed that. Commit it or ignore it."] if sources else []
    )


def _refuse_uncommitted(work: Git) -> None:
    status = ("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=dirty")
    # Under the user's own settings, which say what counts as changed.
    entries = work.run(*status, env=git_environment(settings=())).decode(errors="replace").split("\0")[:-1]
    if unmerged := [entry[3:] for entry in entries if "U" in entry[:2] or entry[:2] in ("AA", "DD")]:
        raise Refusal("merge_conflicts", f"There are unresolved merge conflicts in {listed(unmerged)}.")
    if entries:
        message = f"There are uncommitted changes in {listed([entry[3:] for entry in entries])}."
        raise Refusal("uncommitted_changes", f"{message} Commit them, or review the last commit with --head HEAD.")


def _refuse_conflicts(git: Git, target: str, head: str) -> None:
    with git.on_trial() as trial:
        done = trial.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", target, head)
    if done.returncode == 1 and (paths := done.stdout.decode(errors="replace").split("\0")[1:-1]):
        raise Refusal("merge_conflicts", f"The change has merge conflicts with its base in {listed(paths)}. Rebase it.")
