"""Outgoing webhooks."""

from django.db.models import Count, Q

from reviews.actions.admin import webhooks
from reviews.actions.admin.local_user import local_actor
from reviews.actions.notices.outbox import deliver_due
from reviews.backend.lookup import chosen_repository
from reviews.models import Delivery, Webhook


def add(url: str, repo: str | None, kinds: list[str] | None, *, slack: bool) -> tuple[int, str]:
    """Gives its id and its secret."""
    form, repository = Webhook.Form.SLACK if slack else Webhook.Form.JSON, chosen_repository(repo) if repo else None
    added = webhooks.add_webhook(
        local_actor(), url, form=form, repository=repository, kinds=kinds or webhooks.USUAL_KINDS
    )
    return added.pk, added.secret


def send_test(id: int) -> str:
    """Gives the fault, if there was one."""
    return webhooks.send_test(local_actor(), id).fault


def send_again(id: int) -> int:
    return webhooks.send_again(local_actor(), id)


def remove(id: int) -> None:
    webhooks.remove_webhook(local_actor(), id)


def deliver() -> int:
    """Gives the number that still wait."""
    deliver_due()
    return Delivery.objects.filter(state=Delivery.State.PENDING).count()


def rows() -> list[list[str]]:
    unsent = Count("deliveries", filter=~Q(deliveries__state=Delivery.State.SENT))
    return [
        [str(one.pk), one.host, one.form, str(one.repository or "all"), f"{one.unsent} unsent", ", ".join(one.kinds)]
        for one in webhooks.webhooks(local_actor()).annotate(unsent=unsent)
    ]
