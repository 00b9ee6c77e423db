"""The git repository behind a round, as this host sees it."""

import socket
from pathlib import Path

from django.db.models import Q

from reviews.config import home
from reviews.errors import Conflict
from reviews.models import Artifact, Repository, Round
from reviews.rules.vocabulary import ArtifactKind, AssignmentState, Stage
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
    """Never fetches: a worker does that before it claims the round."""
    git = artifact_git(round.repository, round.artifact) if needs_git(round) else None
    is_mirror = round.artifact.kind == ArtifactKind.PULL_REQUEST
    return None if git and is_mirror and not git.find_commit(round.revision.head) else git


def artifact_git(repository: Repository, artifact: Artifact) -> Git | None:
    if artifact.kind != ArtifactKind.PULL_REQUEST:
        return repository_git(repository)
    return Git(mirror_path(repository)) if mirror_path(repository).is_dir() else None


def mirror_path(repository: Repository) -> Path:
    """Each host keeps its own copy of the commits of pull requests, and never writes them into a checkout."""
    return home() / "mirrors" / f"{repository.name}.git"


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


def moved_by_fixer(round: Round, head: str) -> bool:
    """The one move of the head that cancels nothing. A bot that is fixing moves it first, and reports afterwards."""
    at_work = Q(state=AssignmentState.OPEN) & ~Q(account="")
    return round.assignments.filter(Q(report__new_head=head) | at_work, stage__in=[Stage.FIX, Stage.POLISH]).exists()
