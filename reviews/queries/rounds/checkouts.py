"""The git repository behind a round, as this host sees it."""

import socket
from pathlib import Path

from django.db.models import Q

from reviews.config import home
from reviews.errors import Conflict
from reviews.models import Artifact, GitHubLink, Repository, Round
from reviews.rules.vocabulary import ArtifactKind, AssignmentState, Stage
from reviews.sources.checkout import branch_tip
from reviews.sources.git import Git
from reviews.sources.origins import Origin


def this_host() -> str:
    return socket.gethostname()


def origin_of(repository: Repository, artifact: Artifact, head: str = "") -> Origin:
    """The one place that decides where an artifact's commits are: those of `head`, or else its newest."""
    if artifact.kind == ArtifactKind.PULL_REQUEST:
        return Origin(mirror_path(repository), is_copy=True)
    sent = Origin(sent_path(repository), is_sent=True)
    return sent if (git := sent.git()) and git.find_commit(head or artifact.head) else _checkout(repository)


def round_origin(round: Round) -> Origin:
    return origin_of(round.repository, round.artifact, round.revision.head)


def sent_path(repository: Repository) -> Path:
    return home() / "mirrors" / "sent" / f"{repository.name}.git"


def repository_git(repository: Repository) -> Git | None:
    """None where it has no folder, or the folder is not on this host."""
    return _checkout(repository).git()


def _checkout(repository: Repository) -> Origin:
    return Origin(Path(repository.git_dir) if repository.git_dir else None)


def is_connected(repository: Repository) -> bool:
    """Whether it has a counterpart on a forge."""
    return GitHubLink.objects.filter(repository=repository).exists()


def needs_git(round: Round) -> bool:
    return round.artifact.kind not in (ArtifactKind.DIFF, ArtifactKind.DOCUMENT)


def round_git(round: Round) -> Git | None:
    """Never fetches: a worker does that before it claims the round."""
    return round_origin(round).git(round.revision.head) if needs_git(round) else None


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
    return bool(round.undermined_at) or present_head(round) != round.revision.head


def moved_by_fixer(round: Round, head: str) -> bool:
    """The one move of the head that cancels nothing. A bot that is fixing moves it first, and reports afterwards."""
    at_work = Q(state=AssignmentState.OPEN) & ~Q(account="")
    return round.assignments.filter(Q(report__new_head=head) | at_work, stage__in=[Stage.FIX, Stage.POLISH]).exists()
