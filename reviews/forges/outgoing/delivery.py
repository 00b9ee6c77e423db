"""Working off the outbox. A sender looks at what the forge has before it writes, so trying again doubles nothing."""

import logging
import secrets
import time
from collections.abc import Callable
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.errors import Conflict, Refusal
from reviews.forges.clients import client
from reviews.forges.errors import Unavailable
from reviews.forges.outgoing.answering import send_answer, send_batch
from reviews.forges.outgoing.closing import send_closing
from reviews.forges.outgoing.filing import send_issue
from reviews.forges.outgoing.merge_queues import send_queue_status
from reviews.forges.outgoing.merging import send_merge
from reviews.forges.outgoing.outbox import Kind, State, queue, reschedule, touched_links
from reviews.forges.outgoing.posting import send_dismissal, send_verdict
from reviews.forges.outgoing.retiring import send_retirement
from reviews.forges.outgoing.sending import Overtaken, Sent
from reviews.forges.outgoing.statuses import send_status
from reviews.forges.outgoing.threads import send_threads
from reviews.forges.queries import NEVER_RETRIED, live_link
from reviews.forges.remote import Remote
from reviews.models import Forge, GitHubDelivery, GitHubLink

log = logging.getLogger(__name__)

_LEASE = timedelta(minutes=3)
# GitHub allows 80 writes a minute and 500 an hour. Most deliveries make one, and a few make two or three.
_PACE = ((timedelta(minutes=1), 40), (timedelta(hours=1), 350))
_SENDERS: dict[str, Callable[[Remote, GitHubDelivery], Sent]] = {
    Kind.STATUS: send_status,
    Kind.VERDICT: send_verdict,
    Kind.DISMISSAL: send_dismissal,
    Kind.ISSUE: send_issue,
    Kind.MERGE: send_merge,
    Kind.CLOSING: send_closing,
    Kind.RETIREMENT: send_retirement,
    Kind.BATCH: send_batch,
    Kind.ANSWER: send_answer,
    Kind.THREADS: send_threads,
    Kind.QUEUE: send_queue_status,
}


def deliver() -> None:
    """Send all that is due. Safe to run in any number of processes."""
    for link in GitHubLink.objects.filter(pk__in=_due().values("link")).select_related("repository"):
        _deliver_for(link)


def deliver_touched(patience: float = 7) -> list[GitHubDelivery]:
    """For a command that is about to exit: send what it queued, and give all that did not get through."""
    started, until = timezone.now(), time.monotonic() + patience
    own = GitHubDelivery.objects.filter(link__in=list(touched_links))
    while True:
        able = [_deliver_for(link) for link in GitHubLink.objects.filter(pk__in=list(touched_links))]
        soon = timezone.now() + timedelta(seconds=until - time.monotonic())
        waiting = _pending().filter(link__in=list(touched_links), due_at__lte=soon)
        if not all(able) or time.monotonic() > until or not waiting.exclude(link__paused_until__gt=soon).exists():
            break
        time.sleep(0.25)
    return list(own.filter(Q(state=State.PENDING) | Q(state=State.FAILED, tried_at__gte=started)).order_by("id"))


def retry_delivery(actor: Actor, delivery: GitHubDelivery) -> GitHubDelivery:
    require(actor, delivery.link.repository, Access.LEAD)
    link = live_link(delivery.link.repository)
    if delivery.kind in NEVER_RETRIED:
        raise Conflict("not_retryable", "A merge or push is not tried again. Order the merge anew, or start a round.")
    if not GitHubDelivery.objects.filter(pk=delivery.pk, state=State.FAILED).exists():
        raise Conflict("not_failed", f"Delivery {delivery.pk} has not failed: it is {delivery.state}.")
    return queue(link, delivery.kind, delivery.subject, delivery.round, delivery.pull_request)


def _pending() -> QuerySet[GitHubDelivery]:
    # A push is made by the worker that holds the fixer's commits.
    return GitHubDelivery.objects.filter(state=State.PENDING, link__mode=GitHubLink.Mode.LIVE).exclude(kind=Kind.PUSH)


def _due() -> QuerySet[GitHubDelivery]:
    now = timezone.now()
    return _pending().filter(due_at__lte=now).exclude(link__paused_until__gt=now).order_by("id")


def _deliver_for(link: GitHubLink) -> bool:
    """False if this process has no credentials. That costs no try, since another may have them."""
    remote = client(link)
    if missing := remote.lacks_credentials():
        _pending().filter(link=link, tries=0).exclude(note=missing).update(note=missing)
        return False
    claim, row = secrets.token_hex(16), GitHubLink.objects.filter(pk=link.pk)
    try:
        while _within_pace(link) and row.filter(
            Q(claim=claim) | Q(lease_until__isnull=True) | Q(lease_until__lt=timezone.now())
        ).update(claim=claim, lease_until=timezone.now() + _LEASE):
            if (delivery := _due().filter(link=link).select_related("link__repository").first()) is None:
                break
            _attempt(remote, delivery)
    finally:
        row.filter(claim=claim).update(claim="", lease_until=None)
    return True


def _within_pace(link: GitHubLink) -> bool:
    now, tried = timezone.now(), GitHubDelivery.objects.filter(link__in=GitHubLink.objects.on(Forge.GITHUB))
    return link.kind != Forge.GITHUB or all(
        tried.filter(tried_at__gt=now - span).count() < most for span, most in _PACE
    )


def _attempt(remote: Remote, delivery: GitHubDelivery) -> None:
    # These are listed before the record is read, so whatever caused them is in what is sent.
    same = GitHubDelivery.objects.filter(link=delivery.link, kind=delivery.kind, subject=delivery.subject)
    covered = list(same.filter(state__in=[State.PENDING, State.FAILED]).order_by("id"))
    tries = max(one.tries for one in covered if one.state == State.PENDING)
    delivery = next(one for one in reversed(covered) if one.state == State.PENDING)
    delivery.tries, delivery.tried_at = tries + 1, timezone.now()
    delivery.save(update_fields=["tries", "tried_at"])
    same.filter(pk__in=[one.pk for one in covered if one != delivery]).update(state=State.SUPERSEDED)
    try:
        delivery.note, delivery.url = _SENDERS[delivery.kind](remote, delivery)
        delivery.state = State.SENT
    except Overtaken:
        delivery.state = State.SUPERSEDED
    except Refusal as refusal:
        reschedule(delivery, refusal)
    except Exception as error:
        log.exception("Delivery %s to %s crashed", delivery.pk, remote.name)
        reschedule(delivery, Unavailable(f"It crashed: {type(error).__name__}."))
    delivery.save()
