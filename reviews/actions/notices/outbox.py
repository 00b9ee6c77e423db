"""Emptying the outbox. A delivery arrives at least once, and no transaction is open while it is sent."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from reviews.actions.notices.sending import NotDelivered, Unreachable, post_webhook, send_email
from reviews.config import load_config
from reviews.keys import known_keys
from reviews.models import Delivery, Event
from reviews.queries.events import Notice, notices, still_to_report, to_email
from reviews.secrets.masking import mask

# Between tries, in seconds: nearly a day in all.
PAUSES = (10, 60, 300, 1_800, 7_200, 21_600, 43_200)
LEASE = timedelta(minutes=2)
_STEP_ASIDE = timedelta(seconds=30)
_KEPT_FOR = timedelta(days=30)


def deliver_due() -> None:
    # A lead who is still to report in the round gets the email afterwards.
    reviewing = still_to_report().filter(round=OuterRef("event__round"), account=OuterRef("user__username"))
    pending = Delivery.objects.filter(state=Delivery.State.PENDING).exclude(Exists(reviewing)).order_by("id")
    while delivery := pending.filter(due_at__lte=timezone.now()).first():
        deliver(delivery)


def deliver(delivery: Delivery) -> None:
    """One try, unless another process has claimed it."""
    row = Delivery.objects.filter(pk=delivery.pk)
    tries = delivery.tries + 1
    if not row.filter(tries=delivery.tries, due_at=delivery.due_at).update(tries=tries, due_at=timezone.now() + LEASE):
        return
    try:
        _send(delivery)
    except NotDelivered as error:
        now = timezone.now()
        if tries > len(PAUSES) or delivery.event_id is None:
            row.update(fault=str(error), state=Delivery.State.FAILED)
        else:
            row.update(fault=str(error), due_at=now + timedelta(seconds=PAUSES[tries - 1]))
        if isinstance(error, Unreachable):
            # Or a receiver that hangs would make all others wait out its timeout once for each delivery.
            behind = Delivery.objects.filter(webhook=delivery.webhook_id, state=Delivery.State.PENDING, due_at__lte=now)
            behind.update(due_at=now + _STEP_ASIDE)
    else:
        row.update(fault="", state=Delivery.State.SENT)


def forget_old_deliveries() -> None:
    ended = Delivery.objects.filter(state__in=[Delivery.State.SENT, Delivery.State.FAILED])
    if (old := ended.filter(due_at__lt=timezone.now() - _KEPT_FOR)).exists():
        old.delete()


def _send(delivery: Delivery) -> None:
    event, user, webhook = delivery.event, delivery.user, delivery.webhook
    if webhook:
        if webhook.removed:
            raise NotDelivered("The webhook was removed.")
        # Anyone may be reading a channel, a reviewer included.
        withheld = event and still_to_report().filter(round=event.round_id).exists()
        notice = _notice(event, with_alert=not withheld) if event else None
        post_webhook(webhook, f"msg_{delivery.pk}_{int(delivery.created_at.timestamp())}", notice)
        return
    assert event and user
    if user not in to_email(event):
        raise NotDelivered(f"{user.username} no longer has the role for it, or an email address.")
    if not (mail := load_config().mail):
        raise NotDelivered("config.toml no longer has a [mail] table.")
    send_email(mail, user.email, _notice(event, with_alert=True))


def _notice(event: Event, *, with_alert: bool) -> Notice:
    """Written when it is sent, so that the outbox keeps no copy of what a redaction removes."""
    notice, known = notices(Event.objects.filter(pk=event.pk), with_alerts=with_alert)[0], known_keys(load_config())
    alert = notice.alert and notice.alert.model_copy(update={"title": mask(notice.alert.title, known)})
    words = {"title": mask(notice.title, known), "text": mask(notice.text, known), "alert": alert}
    return notice.model_copy(update=words)
