"""What happens to a branch, pull request or document between rounds."""

from reviews.access import Access, Actor, require
from reviews.actions.journal import Journal, on_ticket, required_reason
from reviews.actions.pipeline.cancel import cancel
from reviews.errors import Conflict, Refusal
from reviews.models import Artifact, Replacement
from reviews.models.rounds import LIVE_STATES
from reviews.queries.seats.history import lineage, newest_round_id


def move_head(journal: Journal, artifact: Artifact, head: str) -> None:
    """Its verdicts become stale, and its live round is cancelled."""
    artifact.refresh_from_db(fields=Artifact.lifecycle)
    if (artifact.head, artifact.state) != (head, Artifact.State.OPEN):
        journal.change(artifact, head=head, state=Artifact.State.OPEN)
    for round in artifact.rounds.filter(state__in=LIVE_STATES).exclude(revision__head=head):
        carried = " Its findings are carried into the next round." if round.review_closed else ""
        cancel(journal, round, f"The head moved to {head[:10]}.{carried}")


def end_artifact(actor: Actor, artifact: Artifact, state: Artifact.State) -> None:
    """It was closed or merged. The ticket's next artifact replaces it."""
    require(actor, artifact.seat.ticket.repository, Access.REVIEWER)
    with on_ticket(artifact.seat.ticket, actor, "end_artifact") as journal:
        end(journal, artifact, state)


def end(journal: Journal, artifact: Artifact, state: Artifact.State) -> None:
    artifact.refresh_from_db(fields=Artifact.lifecycle)
    if artifact.state != state:
        journal.change(artifact, state=state)
    for round in artifact.rounds.filter(state__in=LIVE_STATES):
        cancel(journal, round, f"{artifact.name} was {state}.")


def replace_artifact(actor: Actor, old: Artifact, new: Artifact, reason: str) -> None:
    """The new one takes over the old one's findings, and its next round reads everything."""
    require(actor, old.seat.ticket.repository, Access.REVIEWER, person=True)
    reason = required_reason(reason, "Replacing an artifact")
    with on_ticket(old.seat.ticket, actor, "replace_artifact") as journal:
        if old.seat_id != new.seat_id or new.pk in lineage(old):
            raise Refusal("bad_replacement", "An artifact can only be replaced by a later one of the same seat.")
        if Replacement.objects.filter(old__in=[old, new]).exists():
            raise Conflict("artifact_replaced", "One of the two has been replaced already.")
        for round in old.rounds.filter(state__in=LIVE_STATES):
            cancel(journal, round, f"{old.name} was replaced by {new.name}.")
        after = newest_round_id(old.seat_id)
        journal.add(Replacement(old=old, new=new, actor=actor.name, reason=reason, after_round=after))
