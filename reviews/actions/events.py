"""Telling people and bots what happened."""

from typing import Any

from django.db import transaction
from django.db.models import F, Q

from reviews.actions.forge import forge
from reviews.actions.journal import Journal
from reviews.config import load_config
from reviews.models import Delivery, Event, FeedEnd, Round, Webhook
from reviews.queries.events import to_email
from reviews.rules.vocabulary import EventKind

__all__ = ["EventKind", "advance_feed", "announce"]
_BATCH = 10_000


def announce(journal: Journal, kind: EventKind, round: Round, **data: Any) -> Event:
    """Runs in the action's transaction, so an event and its deliveries exist exactly when its fact does."""
    if kind not in (EventKind.ASSIGNMENT_OPENED, EventKind.SECURITY_ALERT):
        forge().publish(round)
    event = journal.add(Event(repository_id=round.repository_id, round=round, kind=kind, data=data))
    webhooks = Webhook.objects.filter(Q(repository=None) | Q(repository=round.repository_id), removed=False)
    deliveries = [Delivery(event=event, webhook=webhook) for webhook in webhooks if kind in webhook.kinds]
    if load_config().mail:
        deliveries += [Delivery(event=event, user=user) for user in to_email(event)]
    Delivery.objects.bulk_create(deliveries)
    return event


def advance_feed() -> int:
    """Give the committed events their positions in the feed, and return the last.

    An id is taken when its row is written, so on PostgreSQL a lower one can commit after a reader has passed it.
    A position is given only after the commit, and by one transaction at a time, so it cannot.
    """
    waiting = Event.objects.filter(position=None).order_by("id").values_list("id", flat=True)
    full = waiting.exists()
    while full:
        with transaction.atomic():
            end, _ = FeedEnd.objects.select_for_update().get_or_create(pk=1)
            if ids := list(waiting[:_BATCH]):
                shift = end.position + 1 - ids[0]
                Event.objects.filter(pk__in=ids).update(position=F("id") + shift)
                FeedEnd.objects.update(position=ids[-1] + shift)
        full = len(ids) == _BATCH
    return FeedEnd.objects.values_list("position", flat=True).first() or 0
