"""The one write that the ledger makes to a user's branches: moving one to a fixer's commits."""

from reviews.sources.git import Git


def is_checked_out(git: Git, branch: str) -> bool:
    return f"branch refs/heads/{branch}" in git.text("worktree", "list", "--porcelain").split("\n")


def fast_forward(git: Git, branch: str, old: str, new: str) -> bool:
    """Only if it is still at `old`."""
    return git.maybe("update-ref", "-m", "review-ledger: fixer", f"refs/heads/{branch}", new, old) is not None
