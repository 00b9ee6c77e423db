"""What the ledger knows of the work in a checkout, and what its seat remembers from round to round."""

from dataclasses import replace

from django.db.models import Q, QuerySet

from reviews.actions.opening.placement import remembered_ticket
from reviews.actions.opening.request import Request
from reviews.backend.lookup import chosen_repository
from reviews.backend.shapes import Document
from reviews.models import Artifact, Replacement, Repository, Round
from reviews.policies import load_policy
from reviews.queries.lookup import ticket_number
from reviews.queries.rounds.record import record_document, rounds
from reviews.queries.seats.history import lineage
from reviews.rules.vocabulary import IMPORTED, ArtifactKind, RoundState, Surface
from reviews.sources.change import Change


def _standing(repository: Repository) -> QuerySet[Round]:
    found = rounds().filter(repository=repository).exclude(state=RoundState.VOID).exclude(policy_name=IMPORTED)
    return found.order_by("id")


def _of_branch(repository: Repository, branch: str) -> QuerySet[Round]:
    return _standing(repository).filter(artifact__kind=ArtifactKind.BRANCH, artifact__name=branch)


def remembered_base(repo: str | None, branch: str) -> tuple[str, str]:
    """The base that was named for the branch's last round, and that round's head."""
    last = _of_branch(chosen_repository(repo), branch).filter(artifact__state=Artifact.State.OPEN).last()
    return (last.opening.named_base, last.revision.head) if last else ("", "")


def newest_round(repo: str | None, branch: str, commits: list[str]) -> Document | None:
    """Of the branch or of what took its place, such as its pull request. Without a branch, of one of these commits."""
    repository = chosen_repository(repo)
    found = _standing(repository).filter(seat__surface=Surface.REVIEW)
    if not (last := _of_branch(repository, branch).last() or found.filter(revision__head__in=commits).last()):
        return None
    successors = [one.pk for one in last.seat.artifacts.all() if last.artifact_id in lineage(one)]
    newest = found.filter(Q(artifact__in=successors) | Q(pk=last.pk)).last()
    return record_document(newest or last)


def recalled(repository: Repository, change: Change, request: Request) -> Request:
    """With the policy and the model that the seat's last round was given, unless it names its own."""
    named = ticket_number(repository, request.ticket) if request.ticket else None
    number = named if request.ticket else remembered_ticket(repository, change, request.surface)
    last = number and _standing(repository).filter(ticket__number=number, seat__surface=request.surface).last()
    if not last or request.policy:
        return request
    before = last.opening
    if not (request.model or request.agent):
        request = replace(request, model=before.named_model or None, agent=before.named_agent)
    policy = load_policy(before.named_policy) if before.named_policy else None
    return replace(request, policy=policy, named_policy=before.named_policy)


def pull_request_of(repository: Repository, change: Change) -> Artifact | None:
    """The open pull request that a branch goes on as."""
    found = Replacement.objects.filter(
        old__seat__ticket__repository=repository,
        old__kind=change.kind,
        old__name=change.name,
        new__kind=ArtifactKind.PULL_REQUEST,
        new__state=Artifact.State.OPEN,
    )
    return next((one.new for one in found.select_related("new")), None)
