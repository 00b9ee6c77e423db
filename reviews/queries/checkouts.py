"""The git repository behind a round, as this host sees it."""

import socket
from pathlib import Path

from reviews.errors import Conflict
from reviews.models import Repository, Round
from reviews.rules.vocabulary import ArtifactKind
from reviews.sources.checkout import branch_tip
from reviews.sources.git import Git


def this_host() -> str:
    return socket.gethostname()


def repository_git(repository: Repository) -> Git | None:
    """None where it has no folder, or the folder is not on this host."""
    return Git(Path(repository.git_dir)) if repository.git_dir and Path(repository.git_dir).is_dir() else None


def needs_git(round: Round) -> bool:
    return round.artifact.kind not in (ArtifactKind.DIFF, ArtifactKind.DOCUMENT)


def round_git(round: Round) -> Git | None:
    return repository_git(round.repository) if needs_git(round) else None


def required_git(repository: Repository) -> Git:
    if git := repository_git(repository):
        return git
    where = f"its folder {repository.git_dir} is not on this host" if repository.git_dir else "it has no folder"
    raise Conflict("no_checkout", f"The commits of {repository.name} cannot be read: {where}. Send a diff instead.")


def present_head(round: Round) -> str:
    """The artifact's head. A local branch moves without telling the ledger, so git is asked."""
    artifact = round.artifact
    git = round_git(round) if round.tip else None
    tip = git and branch_tip(git, artifact.name)
    return tip if tip and tip != round.tip else artifact.head


def is_stale(round: Round) -> bool:
    return present_head(round) != round.revision.head
