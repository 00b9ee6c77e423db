"""Authors who clear a blocker of their own change. They are marked, and refused where another lead could decide."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db.models import Q

from reviews.access import Access, Actor
from reviews.errors import Forbidden
from reviews.models import Repository, Round
from reviews.rules.text import listed


def wrote(actor: Actor, round: Round) -> bool:
    names = {name.casefold() for name in (actor.name, *actor.aliases)}
    return any(author.casefold() in names for author in round.opening.authors)


def refuse_author(actor: Actor, round: Round, what: str) -> None:
    """`what` completes "cannot", such as "withdraw the blocker i1-F1"."""
    if not wrote(actor, round):
        return
    repository = Repository.objects.get(pk=round.repository_id)
    others = [] if repository.authors_may_clear and not repository.forbid_self_override else _other_leads(actor, round)
    if others or repository.forbid_self_override:
        way_on = f"Ask {listed(others)}." if others else f"{repository.name} forbids that."
        raise Forbidden("own_change", f"{actor.name} wrote this change, and so cannot {what}. {way_on}")


def _other_leads(actor: Actor, round: Round) -> list[str]:
    """An administrator leads everywhere, but one who has no password is only the machine's own account."""
    member = Q(memberships__repository=round.repository_id, memberships__role=Access.LEAD)
    administrator = Q(is_superuser=True) & ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX) & ~Q(password="")
    people = User.objects.filter(member | administrator, is_active=True).exclude(account__is_bot=True)
    return sorted(set(people.exclude(username=actor.name).values_list("username", flat=True)))
