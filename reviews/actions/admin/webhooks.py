"""Setting up outgoing webhooks. Their addresses come from an administrator, and never through the API."""

import base64
import secrets
from collections.abc import Collection
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviews.access import Actor, require_admin
from reviews.actions.notices.outbox import LEASE, deliver
from reviews.errors import NotFound, Refusal
from reviews.models import Delivery, Repository, Webhook
from reviews.rules.vocabulary import EventKind

USUAL_KINDS = (EventKind.ASSIGNMENT_OPENED, EventKind.BATCH_WAITING, EventKind.VERDICT, EventKind.SECURITY_ALERT)


def add_webhook(
    actor: Actor,
    url: str,
    *,
    form: str = Webhook.Form.JSON,
    repository: Repository | None = None,
    kinds: Collection[str] = USUAL_KINDS,
) -> Webhook:
    require_admin(actor)
    if not _is_address(url := url.strip()):
        raise Refusal("bad_url", "A webhook's address starts with http:// or https:// and a host, and has no spaces.")
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    return Webhook.objects.create(
        url=url, secret=secret, form=form, repository=repository, kinds=list(kinds), created_by=actor.name
    )


def webhooks(actor: Actor) -> QuerySet[Webhook]:
    require_admin(actor)
    return Webhook.objects.filter(removed=False).select_related("repository").order_by("id")


def remove_webhook(actor: Actor, id: int) -> None:
    """Its row stays, emptied, since a round may be writing a delivery for it at this moment."""
    webhook = _find(actor, id)
    with transaction.atomic():
        Webhook.objects.filter(pk=webhook.pk).update(removed=True, url="", secret="")
        webhook.deliveries.all().delete()


def send_test(actor: Actor, id: int) -> Delivery:
    """At once, and only once. It is not due before that is over, so the outbox leaves it alone."""
    delivery = Delivery.objects.create(webhook=_find(actor, id), due_at=timezone.now() + LEASE)
    deliver(delivery)
    return Delivery.objects.filter(pk=delivery.pk).first() or delivery


def send_again(actor: Actor, id: int) -> int:
    """All that it has not taken yet, from the first try. Returns their number."""
    unsent = _find(actor, id).deliveries.exclude(state=Delivery.State.SENT).exclude(event=None)
    return unsent.update(state=Delivery.State.PENDING, tries=0, due_at=timezone.now())


def _find(actor: Actor, id: int) -> Webhook:
    if webhook := webhooks(actor).filter(pk=id).first():
        return webhook
    raise NotFound("unknown_webhook", f"There is no webhook {id}.")


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_http = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_http and url.isprintable() and " " not in url and len(url) <= 2_000
