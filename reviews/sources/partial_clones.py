"""A clone that is both partial and sparse lacks the contents of the files that it has not checked out."""

from pathlib import Path

from reviews.sources.git import Git


def fetch_missing_files(git: Git, objects: Path, commit: str) -> None:
    """A scratch copy has no remote to ask. Counting a commit's lines makes git fetch what it lacks, in one request."""
    if any(objects.glob("pack/*.promisor")):
        listed = git.run("rev-list", "--objects", "--no-walk", "--missing=print", commit)
        if b"\n?" in listed:
            git.run("diff-tree", "-r", "--shortstat", git.empty_tree(), commit)
