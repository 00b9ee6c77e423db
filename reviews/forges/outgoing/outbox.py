"""Queueing writes to a forge, in the action's transaction, so that a delivery exists exactly when its cause does."""

from datetime import timedelta

from django.utils import timezone

from reviews.errors import Refusal
from reviews.forges.commands.accounts import heard
from reviews.forges.errors import RateLimited, Unavailable
from reviews.forges.queries import link_of, pending_pushes, pull_number
from reviews.models import GitHubDelivery, GitHubLink, Round
from reviews.rules.vocabulary import IMPORTED, Outcome, RoundState, Surface

Kind, State = GitHubDelivery.Kind, GitHubDelivery.State
MOST_TRIES = 16  # about six hours
_LONGEST_WAIT = 3_600

# The links that this process has queued something for. A command delivers those before it exits.
touched_links: set[int] = set()


def publish(round: Round) -> None:
    """Bring the forge up to date with a round whose state, verdict or override has just changed."""
    number = pull_number(round.artifact)
    link = link_of(round.repository_id) if number and round.policy_name != IMPORTED else None
    if not (number and link and link.is_live):
        return
    if not round.is_live:
        pending_pushes(round).update(state=State.SUPERSEDED)
    queue_status(link, number, round.revision.head, round.seat.surface, round)
    if round.state in (RoundState.CLOSED, RoundState.VOID) and round.outcome:
        queue(link, Kind.VERDICT, str(round.root_id), round, number)
        if round.audits.filter(accepted=True).exists():
            queue(link, Kind.THREADS, str(round.pk), round, number)
    else:
        withdraw_approval(link, round)
    if round.state == RoundState.TRIAGE and round.seat.surface == Surface.REVIEW and heard(link).exists():
        queue(link, Kind.BATCH, str(round.pk), round, number)
    passes = round.state == RoundState.CLOSED and (round.outcome == Outcome.APPROVED or round.overrides.exists())
    if passes and round.policy.auto_merge and round.seat.surface == Surface.REVIEW:
        queue(link, Kind.MERGE, str(round.pk), round, number)


def withdraw_approval(link: GitHubLink, round: Round) -> None:
    """If the last verdict on this round's pull request was an approval, see whether that still holds."""
    judged = round.artifact.rounds.filter(verdicts__isnull=False).order_by("id", "verdicts__id")
    if link.is_live and judged.values_list("verdicts__outcome", flat=True).last() == Outcome.APPROVED:
        number = pull_number(round.artifact)
        queue(link, Kind.DISMISSAL, str(number), round, number)


def queue_status(
    link: GitHubLink, number: int, head: str, surface: str = Surface.REVIEW, round: Round | None = None
) -> None:
    if link.is_live:
        queue(link, Kind.STATUS, f"{surface}:{head}", round, number)


def queue(link: GitHubLink, kind: str, subject: str, round: Round | None, number: int | None) -> GitHubDelivery:
    touched_links.add(link.pk)
    return GitHubDelivery.objects.create(link=link, kind=kind, subject=subject, round=round, pull_request=number)


def reschedule(delivery: GitHubDelivery, refusal: Refusal) -> None:
    """After a try that failed: give the delivery a later time, or up. The caller saves it."""
    delivery.note = refusal.message
    # An expired token is usually renewed, and what waited should then go out by itself.
    if not (isinstance(refusal, Unavailable) or refusal.code == "github_credentials"):
        delivery.state = State.FAILED
        return
    wait = 2.0**delivery.tries
    if isinstance(refusal, RateLimited):
        pause(delivery.link, refusal.wait)
        wait *= 30
    wait = max(min(wait, _LONGEST_WAIT), getattr(refusal, "wait", 60))
    delivery.due_at = timezone.now() + timedelta(seconds=wait)
    if delivery.tries >= MOST_TRIES:
        delivery.state, delivery.note = State.FAILED, f"Given up after {MOST_TRIES} tries. {refusal.message}"


def pause(link: GitHubLink, seconds: float) -> None:
    """Send no request for this repository until a rate limit has passed."""
    GitHubLink.objects.filter(pk=link.pk).update(paused_until=timezone.now() + timedelta(seconds=seconds))
