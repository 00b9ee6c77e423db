"""Where a local branch points, read from git's own files.

Every running round asks every few seconds, and so does every page of a round. Starting git costs fifty times as much.
"""

import re
from pathlib import Path

_PLAIN_NAME = re.compile(r"\w[\w+-]*([./]\w[\w+-]*)*(?<!\.lock)")
_COMMIT = re.compile(rb"[0-9a-f]{40}|[0-9a-f]{64}")
_LARGEST_LIST = 1_000_000


def stored_tip(git_dir: Path, branch: str) -> str | None:
    """None means that git must be asked: the branch may be missing, an alias, or stored in another way."""
    try:
        # In a work tree, these files would be the change's own.
        if not _PLAIN_NAME.fullmatch(branch) or (git_dir / ".git").exists():
            return None
        # In this order, since git writes the list before it removes a branch's own file.
        try:
            tip = (git_dir / "refs/heads" / branch).read_bytes().rstrip()
        except FileNotFoundError:
            tip = _listed_tip(git_dir / "packed-refs", branch)
    except OSError:
        return None
    return tip.decode() if _COMMIT.fullmatch(tip) else None


def _listed_tip(path: Path, branch: str) -> bytes:
    if path.stat().st_size > _LARGEST_LIST:
        return b""
    before, found, _ = path.read_bytes().partition(f" refs/heads/{branch}\n".encode())
    return before.rpartition(b"\n")[2] if found else b""
