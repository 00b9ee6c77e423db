"""Looking at the pull requests that a webhook or a poll has made due, and doing what their present state calls for."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reviews.access import LEDGER
from reviews.actions.journal import on_ticket
from reviews.actions.opening.request import Request
from reviews.actions.pipeline.artifacts import move_head
from reviews.errors import Conflict, NotFound, Refusal
from reviews.forges.clients import client
from reviews.forges.commands.listening import obey_comments
from reviews.forges.errors import RateLimited, Unavailable
from reviews.forges.incoming.endings import note_ended
from reviews.forges.incoming.reading import open_prepared, prepare, read_pull, time_for_checks
from reviews.forges.outgoing.outbox import Kind, State, pause, queue_status, withdraw_approval
from reviews.forges.queries import pull_artifacts, pull_rounds
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull
from reviews.models import Artifact, GitHubLink, PullRequest
from reviews.queries.rounds.checkouts import moved_by_fixer
from reviews.rules.vocabulary import RoundState, Surface

log = logging.getLogger(__name__)

_LEASE = timedelta(minutes=10)  # the first look clones the repository
_API_LAG = timedelta(seconds=60)
_LONGEST_WAIT = 1_800
# Only a new head or description mends these. Any other refusal may end by itself, as when CI finishes.
_LASTING = ("empty_diff", "merge_conflicts", "limit_exceeded", "unknown_revision", "unknown_ticket", "fork_commands")


def make_due(link: GitHubLink, number: int) -> None:
    now = timezone.now()
    PullRequest.objects.update_or_create(link=link, number=number, defaults={"due_at": now, "tries": 0})


def follow() -> None:
    """Safe to run in any number of processes."""
    now = timezone.now()
    free = Q(lease_until__isnull=True) | Q(lease_until__lt=now)
    due = PullRequest.objects.filter(free, due_at__lte=now).exclude(link__paused_until__gt=now)
    for pk in list(due.order_by("due_at").values_list("pk", flat=True)):
        row = due.filter(pk=pk).select_related("link__repository").first()
        if not row or (remote := client(row.link)).lacks_credentials():
            continue
        if not due.filter(pk=pk).update(lease_until=timezone.now() + _LEASE):
            continue
        wait = _look_once(remote, row)
        # A webhook that came meanwhile has set another time, which stays.
        again = None if wait is None else timezone.now() + timedelta(seconds=wait)
        PullRequest.objects.filter(pk=pk, due_at=row.due_at).update(due_at=again, tries=row.tries + 1 if again else 0)
        PullRequest.objects.filter(pk=pk).update(lease_until=None)


def _look_once(remote: Remote, row: PullRequest) -> float | None:
    """The seconds until the next look, if one is needed."""
    growing = 2.0 ** min(row.tries, 11)
    try:
        _look(remote, row)
    except Unavailable as outage:
        if isinstance(outage, RateLimited):
            pause(row.link, outage.wait)
        if outage.code not in ("fixer_at_work", "awaiting_checks"):
            GitHubLink.objects.filter(pk=row.link_id).update(fault=f"#{row.number}: {outage.message}")
        return max(outage.wait, min(2 * growing, _LONGEST_WAIT))
    except Refusal as refusal:
        if refusal.code == "github_credentials":
            GitHubLink.objects.filter(pk=row.link_id).update(fault=refusal.message)
        else:
            _note_refusal(row, refusal.message)
        lasting = isinstance(refusal, NotFound) or refusal.code in _LASTING
        return None if lasting else min(30 * growing, _LONGEST_WAIT)
    except Exception as error:
        log.exception("Looking at %s#%s crashed", row.link.slug, row.number)
        _note_refusal(row, f"The ledger crashed while reading it: {type(error).__name__}.")
        return _LONGEST_WAIT
    return None


def _look(remote: Remote, row: PullRequest) -> None:
    link, pull = row.link, remote.pull(row.number)
    last = pull_rounds(link, pull.number).filter(seat__surface=Surface.REVIEW).last()
    if pull.is_open and _fixer_moves_it(link, pull):
        raise Unavailable("A fixer is moving the head.", code="fixer_at_work")
    reopened = last and last.state == RoundState.CANCELLED and last.artifact.state != Artifact.State.OPEN
    current = last and last.revision.head == last.artifact.head == pull.head_sha and not reopened
    retargeted = bool(last and row.base_branch and row.base_branch != pull.base_branch)
    row.head = pull.head_sha
    PullRequest.objects.filter(pk=row.pk).update(seen=pull.outline, head=row.head)
    if not pull.is_open:
        note_ended(link, remote, pull)
        PullRequest.objects.filter(pk=row.pk).update(refusal="")
        obey_comments(link, remote, pull)
        return
    starts = link.watch and not pull.draft
    for artifact in pull_artifacts(link, pull.number):
        _move(link, artifact, pull.head_sha, withdraw=not starts)
    # After the head has moved, so that no command decides on an old one. Before a round, which may be refused.
    obey_comments(link, remote, pull)
    if pull_rounds(link, pull.number).filter(seat__surface=Surface.REVIEW).last() != last:
        return  # a command has started it
    if starts and (retargeted or row.refusal or not current):
        read = read_pull(link, remote, pull)
        if time_for_checks(read, Request()):
            # Waiting here would hold up every other pull request.
            raise Conflict("awaiting_checks", "No check has started yet. The ledger looks again in a moment.")
        open_prepared(LEDGER, prepare(LEDGER, read, Request()))
    elif retargeted:
        _note_refusal(row, f"Its base is now {pull.base_branch}. Start a round.")
    elif row.refusal:
        with transaction.atomic():
            PullRequest.objects.filter(pk=row.pk).update(refusal="")
            queue_status(link, row.number, row.head)


def _move(link: GitHubLink, artifact: Artifact, head: str, *, withdraw: bool) -> None:
    if (artifact.head, artifact.state) == (head, Artifact.State.OPEN):
        return
    with on_ticket(artifact.seat.ticket, LEDGER, "note_head") as journal:
        move_head(journal, artifact, head)
        if withdraw and (last := artifact.rounds.order_by("id").last()):
            withdraw_approval(link, last)


def _fixer_moves_it(link: GitHubLink, pull: Pull) -> bool:
    """The round records a fixer's commits by itself."""
    behind = pull_rounds(link, pull.number).filter(state=RoundState.RUNNING).exclude(revision__head=pull.head_sha)
    if any(moved_by_fixer(round, pull.head_sha) for round in behind):
        return True
    # For a moment after a push, the forge's API still names the head before it.
    pushed = link.deliveries.filter(kind=Kind.PUSH, state=State.SENT, pull_request=pull.number)
    fresh = pushed.filter(
        tried_at__gt=timezone.now() - _API_LAG, round__fixes__body__contains=f'"old_head":"{pull.head_sha}"'
    )
    return fresh.exists()


@transaction.atomic
def _note_refusal(row: PullRequest, message: str) -> None:
    """The head's status says why it has no round."""
    changed = PullRequest.objects.filter(pk=row.pk).exclude(refusal=message).update(refusal=message)
    subject = f"{Surface.REVIEW}:{row.head}"
    if row.head and (changed or not row.link.deliveries.filter(kind=Kind.STATUS, subject=subject).exists()):
        queue_status(row.link, row.number, row.head)
        if last := pull_rounds(row.link, row.number).last():
            withdraw_approval(row.link, last)
