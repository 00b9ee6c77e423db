"""Journalling what is done to accounts and tokens, which belong to no one repository."""

from django.db import transaction

from reviews.access import Actor
from reviews.actions.journal import journalled
from reviews.models import AccessChange, Repository, Token


def note_access(actor: Actor, kind: AccessChange.Kind, account: str, holds: bool, token: Token | None = None) -> None:
    """In each repository that it reaches. Call it last in the transaction of its cause, since it locks their chains."""
    reached = Repository.objects.filter(**{"pk": token.repository_id} if token and token.repository_id else {})
    said = {"actor": actor.name, "kind": kind, "account": account, "holds": holds, "token": token and token.pk}
    with transaction.atomic():
        for repository in reached.order_by("id"):
            with journalled(repository, actor, "change_access") as journal:
                journal.add(AccessChange(repository=repository, **said))
