"""Which account on a forge is which person here. A name that somebody commits under proves nothing, so it is said."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from reviews.access import Access, Actor, require_admin
from reviews.errors import Conflict, NotFound, Refusal
from reviews.forges.addresses import plain_login
from reviews.forges.clients import client
from reviews.forges.shapes import Remark
from reviews.models import Forge, ForgeAccount, GitHubLink


def link_account(actor: Actor, forge: Forge, login: str, user: User) -> None:
    require_admin(actor)
    login = plain_login(login)
    if not (link := GitHubLink.objects.on(forge).first()):
        raise Conflict("not_connected", f"Connect a repository first: review-ledger {forge} connect OWNER/NAME")
    if not (account := client(link).account(login)):
        raise NotFound("unknown_login", f"{forge.label} has no account '{login}'. Check the spelling.")
    if account.type != "User" or Actor.of(user).is_bot:
        raise Refusal("is_bot", f"Only a person gives commands, and {login} or {user.username} is not one.")
    known = ForgeAccount.objects.get_or_create(
        forge=forge, forge_id=account.id, defaults={"login": account.login, "user": user}
    )[0]
    if known.user != user:
        raise Conflict("already_linked", f"{known.login} is linked to {known.user.username}. Unlink it first.")


def unlink_account(actor: Actor, forge: Forge, login: str) -> None:
    require_admin(actor)
    if not ForgeAccount.objects.filter(forge=forge, login__iexact=plain_login(login)).delete()[0]:
        raise NotFound("unknown_login", f"'{login}' is not linked to anybody.")


def heard(link: GitHubLink) -> QuerySet[ForgeAccount]:
    """The linked people who have a role in the repository."""
    member = Q(user__memberships__repository=link.repository_id, user__memberships__role__in=list(Access))
    people = ForgeAccount.objects.filter(member | Q(user__is_superuser=True), forge=link.kind, user__is_active=True)
    return people.select_related("user__account")


def actor_of(remark: Remark, account: ForgeAccount) -> Actor:
    """The login is among their names, so that the rules about one's own change know their pull requests."""
    actor = Actor.of(account.user)
    return replace(actor, aliases=(*actor.aliases, remark.author))
