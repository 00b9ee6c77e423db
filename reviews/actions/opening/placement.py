"""Which ticket, seat and artifact a change belongs to."""

from reviews.actions.journal import Journal, lock
from reviews.actions.tickets import locked_ticket
from reviews.errors import Conflict
from reviews.models import Artifact, Generation, Replacement, Repository, Seat, Ticket
from reviews.rules.vocabulary import ArtifactKind, Surface
from reviews.sources.change import Change
from reviews.sources.checkout import branch_tip, default_branch

_LOCAL = (ArtifactKind.BRANCH, ArtifactKind.COMMIT)


def remembered_ticket(repository: Repository, change: Change, surface: Surface) -> int | None:
    """An artifact keeps the ticket that it first got. A bare diff has no name, so only the same diff is known again."""
    same = Artifact.objects.filter(seat__ticket__repository=repository, kind=change.kind, name=change.name)
    if change.kind is ArtifactKind.DIFF:
        same = same.filter(head=change.head)
    if change.kind is ArtifactKind.BRANCH:
        same = same.filter(state=Artifact.State.OPEN)
    ordered = same.order_by("id").values_list("seat__ticket__number", flat=True)
    return ordered.filter(seat__surface=surface).first() or ordered.first()


def ticket_of_branch(repository: Repository, change: Change, branch: str) -> int | None:
    """The ticket under which a pull request's commits were reviewed before it was opened."""
    heads = [change.head, *(commit.sha for commit in change.commits)]
    same = Artifact.objects.filter(seat__ticket__repository=repository, kind=ArtifactKind.BRANCH, name=branch)
    return same.filter(revisions__head__in=heads).order_by("id").values_list("seat__ticket__number", flat=True).last()


def place(
    journal: Journal, change: Change, surface: Surface, number: int | str | None, otherwise: int | str | None = None
) -> Artifact:
    """On the ticket with this number, else the one that it had, else `otherwise`, else a new one.

    Creates what is missing, and holds the ticket's lock from here on.
    """
    repository = journal.repository
    if number is None and (number := remembered_ticket(repository, change, surface)) is None:
        # Two first reviews of one branch must not each get a ticket.
        lock(repository)
        number = remembered_ticket(repository, change, surface) or otherwise
    seat = seat_of(journal, locked_ticket(journal, number), surface)
    artifact = existing_artifact(seat, change)
    if artifact is None:
        artifact = journal.add(Artifact(seat=seat, kind=change.kind, name=change.name[:500], head=change.head))
        _replace_ended(journal, artifact, change)
    elif replacement := Replacement.objects.filter(old=artifact).select_related("new").first():
        message = f"{artifact.name} was replaced by {replacement.new.name} on {seat.key}."
        raise Conflict("artifact_replaced", f"{message} Review that one, or name another ticket.")
    return artifact


def seat_of(journal: Journal, ticket: Ticket, surface: Surface) -> Seat:
    seat = ticket.seats.filter(surface=surface).first()
    if seat is None:
        seat = journal.add(Seat(ticket=ticket, surface=surface))
        journal.add(Generation(seat=seat))
    return seat


def existing_artifact(seat: Seat, change: Change) -> Artifact | None:
    named = seat.artifacts.filter(kind=change.kind, name=change.name[:500]).first()
    if change.kind is not ArtifactKind.COMMIT or (named and not hasattr(named, "replacement")):
        return named
    # Commits without a branch's name go on where the seat left off. A fresh artifact would escape its audit.
    return seat.artifacts.filter(kind__in=_LOCAL, replacement__isnull=True).order_by("id").last()


def _replace_ended(journal: Journal, new: Artifact, change: Change) -> None:
    for old in new.seat.artifacts.filter(replacement__isnull=True).exclude(pk=new.pk):
        if (cause := _why_ended(old, change)) and not old.rounds.filter(state="running").exists():
            journal.add(Replacement(old=old, new=new, actor=journal.actor.name, reason=cause))


def _why_ended(old: Artifact, change: Change) -> str:
    if old.state != Artifact.State.OPEN:
        return f"it was {old.state}"
    if old.kind == ArtifactKind.BRANCH and change.git and change.kind in _LOCAL:
        tip, default = branch_tip(change.git, old.name), default_branch(change.git)[1]
        if not tip:
            return "its branch is gone"
        return "it was merged" if default and change.git.is_ancestor(tip, default) else ""
    # Only branches and pull requests can be open side by side.
    side_by_side = old.kind == change.kind == ArtifactKind.PULL_REQUEST
    return "" if side_by_side else f"the ticket's work goes on as {change.name}"
