"""Finding the change that a developer means in a local repository."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from reviews.errors import Refusal
from reviews.rules.limits import Limits
from reviews.rules.record.packet import Commit
from reviews.rules.text import listed
from reviews.rules.vocabulary import ArtifactKind
from reviews.sources.change import Change
from reviews.sources.git import Git

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_REMOTE_DEFAULT = "refs/remotes/origin/HEAD"
_DEEPEN = "This is a shallow clone: fetch more of it with `git fetch --unshallow`."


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


def local_change(checkout: Checkout, limits: Limits, *, base: str | None = None, head: str | None = None) -> Change:
    """A branch against its merge base with the default branch, or a commit of the default branch against its parent."""
    work, git = checkout.work, Git(checkout.git_dir)
    if head is None and not work.find_commit("HEAD"):
        raise Refusal("no_commits", f"{checkout.name} has no commits yet. Commit something, then review it.")
    if head is None and checkout.top:
        _refuse_uncommitted(work)
    head_sha, *named_base = _commits(work, head or "HEAD", *([] if base is None else [base]))
    refs = _branch_refs(git)
    default, default_tip = default_branch(git, refs)
    branch = _branch_of(work, head or "HEAD", head_sha, default)
    on_default = branch == default or (not branch and bool(default_tip) and git.is_ancestor(head_sha, default_tip))
    if named_base:
        target = named_base[0]
    elif on_default:
        target = _parent(git, head_sha)
    elif default_tip:
        target = default_tip
    else:
        cause = _DEEPEN if _is_shallow(git) else f"None of {listed(list(_USUAL_DEFAULTS))} exists."
        raise Refusal(
            "unknown_revision",
            f"There is no default branch to compare with. {cause} Or name a base.",
            usage="That is --base REF.",
        )
    named = bool(branch) and not on_default
    return git_change(
        git,
        limits,
        target=target,
        head=head_sha,
        kind=ArtifactKind.BRANCH if named else ArtifactKind.COMMIT,
        name=branch if named else head_sha,
        tip=(named and (refs.get(f"refs/heads/{branch}") or refs.get(f"refs/remotes/origin/{branch}"))) or "",
        base_is_guess=base is None and on_default,
    )


def git_change(
    git: Git,
    limits: Limits,
    *,
    target: str,
    head: str,
    kind: ArtifactKind,
    name: str,
    tip: str = "",
    base_is_guess: bool = False,
) -> Change:
    """`head` against its merge base with `target`, which is the empty tree for a first commit."""
    base = git.maybe("merge-base", target, head) or (target if target == git.empty_tree() else "")
    if not base:
        cause = _DEEPEN if _is_shallow(git) else "They have no history in common."
        raise Refusal("unknown_revision", f"{head[:10]} has no merge base with {target[:10]}. {cause}")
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
        diff=diff,
        git=git,
        commits=commits,
        title=commits[0].message.split("\n", 1)[0] if commits else "",
        description="\n\n".join(commit.message for commit in commits),
        authors=authors_of(commits),
        behind=behind,
        tip=tip,
        base_is_guess=base_is_guess,
    )


def authors_of(commits: list[Commit]) -> list[str]:
    people = (re.fullmatch(r"(.*) <(.*)>", commit.author) for commit in commits)
    return list(dict.fromkeys(part for person in people if person for part in person.groups() if part))


def branch_tip(git: Git, branch: str) -> str | None:
    local, fetched = git.find_commits(f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
    return local or fetched


def branches(git: Git) -> list[str]:
    """Local branches, the most recently committed to first."""
    return git.text("for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads").split()


def _branch_refs(git: Git) -> dict[str, str]:
    """Each local or fetched branch with its commit, and `origin/HEAD` with the ref that it names."""
    form = "--format=%(refname) %(objectname) %(symref)"
    rows = map(str.split, git.text("for-each-ref", form, "refs/heads", "refs/remotes/origin").splitlines())
    return {row[0]: row[-1] if row[0] == _REMOTE_DEFAULT else row[1] for row in rows}


def default_branch(git: Git, refs: dict[str, str] | None = None) -> tuple[str, str]:
    """Its name and its newest commit, local or fetched; both empty where there is none."""
    refs = _branch_refs(git) if refs is None else refs
    remote = refs.get(_REMOTE_DEFAULT, "").removeprefix("refs/remotes/origin/")
    local_names = [ref.removeprefix("refs/heads/") for ref in refs if ref.startswith("refs/heads/")]
    # A clone of a local repository takes whatever was checked out there for the remote's default.
    cloned_here = remote and (git.maybe("config", "remote.origin.url") or "").startswith(("/", ".", "file:"))
    lone = local_names if len(local_names) == 1 and not _is_shallow(git) else []
    for name in [*_USUAL_DEFAULTS, remote, *lone] if cloned_here else [remote, *_USUAL_DEFAULTS, *lone]:
        local, fetched = refs.get(f"refs/heads/{name}"), refs.get(f"refs/remotes/origin/{name}")
        if tip := fetched if fetched and (not local or git.is_ancestor(local, fetched)) else local:
            return name, tip
    return "", ""


def _branch_of(work: Git, ref: str, sha: str, default: str) -> str:
    full = work.maybe("rev-parse", "--symbolic-full-name", "--verify", "--quiet", "--end-of-options", ref) or ""
    for prefix in ("refs/heads/", "refs/remotes/origin/"):
        if full.startswith(prefix):
            return full.removeprefix(prefix)
    tips = work.text("for-each-ref", f"--points-at={sha}", "--format=%(refname:lstrip=2)", "refs/heads").split()
    return default if default in tips else tips[0] if len(tips) == 1 else ""


def _commits(git: Git, *refs: str) -> list[str]:
    found = git.find_commits(*refs)
    if None in found:
        hint = f" {_DEEPEN}" if _is_shallow(git) else ""
        unknown = refs[found.index(None)]
        raise Refusal("unknown_revision", f"The revision '{unknown}' does not exist in this repository.{hint}")
    return list(filter(None, found))


def _parent(git: Git, sha: str) -> str:
    # The commit's own text still names the parent that a shallow clone lacks.
    parent = re.search(r"^parent (\w+)", git.text("cat-file", "commit", sha).split("\n\n", 1)[0], re.MULTILINE)
    if parent is None:
        return git.empty_tree()
    if not git.find_commit(parent[1]):
        raise Refusal("unknown_revision", f"The parent of {sha[:10]} is missing. {_DEEPEN}")
    return parent[1]


def _is_shallow(git: Git) -> bool:
    return git.maybe("rev-parse", "--is-shallow-repository") == "true"


def _refuse_uncommitted(work: Git) -> None:
    status = ("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=dirty")
    entries = work.run(*status).decode(errors="replace").split("\0")[:-1]
    if unmerged := [entry[3:] for entry in entries if "U" in entry[:2] or entry[:2] in ("AA", "DD")]:
        raise Refusal("merge_conflicts", f"There are unresolved merge conflicts in {listed(unmerged)}.")
    if entries:
        message = f"There are uncommitted changes in {listed([entry[3:] for entry in entries])}."
        raise Refusal("uncommitted_changes", f"{message} Commit them, or review the last commit with --head HEAD.")


def _refuse_conflicts(git: Git, target: str, head: str) -> None:
    objects = git.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
    with tempfile.TemporaryDirectory(prefix="review-ledger-") as folder:
        # The trial merge writes objects, which must not land in the user's repository.
        (Path(folder) / "info").mkdir()
        (Path(folder) / "info" / "alternates").write_text(objects + "\n")
        merge = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", target, head)
        done = git.attempt(*merge, env={"GIT_OBJECT_DIRECTORY": folder})
    if done.returncode == 1 and (paths := done.stdout.decode(errors="replace").split("\0")[1:-1]):
        raise Refusal("merge_conflicts", f"The change has merge conflicts with its base in {listed(paths)}. Rebase it.")
