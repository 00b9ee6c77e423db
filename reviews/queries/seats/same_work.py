"""Earlier reviews of the same work under another name or ticket. What they left open follows the work."""

from dataclasses import dataclass

from django.db.models import Q

from reviews.models import Artifact, Repository, Revision, Round
from reviews.queries.seats.cap import rounds_left
from reviews.queries.seats.history import Known, counting, finished_rounds, known_findings, lineage
from reviews.rules.vocabulary import IMPORTED, ArtifactKind, Outcome, Surface
from reviews.sources.change import Change
from reviews.sources.checkout import branch_tip

_LOCAL = (ArtifactKind.BRANCH, ArtifactKind.COMMIT)
_FAMILIES = {ArtifactKind.PULL_REQUEST: (ArtifactKind.PULL_REQUEST,), **dict.fromkeys(_LOCAL, _LOCAL)}


@dataclass(frozen=True)
class EarlierWork:
    artifact: Artifact
    last: Round
    owed: list[Known]
    is_unchanged: bool  # its last round examined the same edits

    def rounds_spent(self, cap: int) -> int:
        """Showing one revision to a second seat is not a second try."""
        return max(0, cap - rounds_left(self.artifact, cap) - self.is_unchanged)

    def goes_on_as(self, change: Change) -> bool:
        """Whether it has no branch of its own to be reviewed under."""
        is_branch = self.artifact.kind == ArtifactKind.BRANCH
        return change.kind in _LOCAL and not (is_branch and change.git and branch_tip(change.git, self.artifact.name))


def earlier_work(repository: Repository, surface: Surface, change: Change, fingerprint: str) -> list[EarlierWork]:
    """The artifacts that share its commits, its edits or its branch, and still owe something. The newest is last."""
    if change.kind not in _FAMILIES:
        return []
    own = (
        Artifact.objects.filter(
            seat__ticket__repository=repository, seat__surface=surface, kind__in=_FAMILIES[change.kind]
        )
        .filter(replacement__isnull=True)
        .exclude(state=Artifact.State.MERGED)
    )
    shared = Q(head__in=[change.head, *(commit.sha for commit in change.commits)]) | Q(fingerprint=fingerprint)
    sharing = set(Revision.objects.filter(shared, artifact__in=own).values_list("artifact", flat=True))
    found = []
    for artifact in own.filter(Q(pk__in=sharing) | Q(kind=change.kind, name=change.name)).order_by("id"):
        rounds = counting(artifact.rounds.exclude(policy_name=IMPORTED))
        if not rounds or rounds[-1].outcome == Outcome.APPROVED or rounds[-1].overrides.exists():
            continue
        # A name such as `fix` is used again once its work has merged.
        if artifact.pk not in sharing and change.git and change.git.is_ancestor(rounds[-1].revision.head, change.base):
            continue
        known = known_findings(finished_rounds(artifact.seat_id).filter(artifact__in=lineage(artifact)))
        if owed := [one for one in known if one.is_owed]:
            found.append(EarlierWork(artifact, rounds[-1], owed, rounds[-1].revision.fingerprint == fingerprint))
    return found
