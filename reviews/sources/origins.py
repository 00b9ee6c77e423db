"""Where an artifact's commits come from."""

from dataclasses import dataclass
from pathlib import Path

from reviews.sources.git import Git


@dataclass(frozen=True)
class Origin:
    """A user's checkout or what clients have sent, which one host has; or a forge's copy, which each host fills."""

    folder: Path | None  # None where the repository has none
    is_copy: bool = False
    is_sent: bool = False  # a client sent the commits to this host, and no other can get them

    @property
    def is_foreign(self) -> bool:
        return self.is_copy or self.is_sent

    def git(self, needed: str = "") -> Git | None:
        """None where it is not on this host, or is a copy that does not have the commit `needed` yet."""
        git = Git(self.folder) if self.folder and self.folder.is_dir() else None
        return None if git and self.is_copy and needed and not git.find_commit(needed) else git
