"""Issuing, recognising and revoking API tokens."""

import secrets
from dataclasses import dataclass, replace
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviews.access import Access, Actor, access_to, require, require_admin
from reviews.actions.admin.access_changes import note_access
from reviews.actions.admin.people import add_bot, is_bot
from reviews.actions.admin.repositories import set_role
from reviews.errors import Conflict, Forbidden, NotFound, Refusal, Unauthenticated
from reviews.models import AccessChange, Membership, Repository, Token
from reviews.rules.text import clean, digest
from reviews.rules.vocabulary import ActorKind

DEFAULT_DAYS, MOST_DAYS = 365, 3_650
_PREFIX = "rl_"
_NOTE_USE_EVERY = timedelta(minutes=10)  # so that reading the API seldom writes


@dataclass(frozen=True)
class Scope:
    repository: Repository | None = None  # None for wherever the account has a role
    role: Access = Access.REVIEWER
    may_accept: bool = False
    days: int = DEFAULT_DAYS


def create_bot_token(actor: Actor, name: str, scope: Scope) -> str:
    """Creates the bot if need be, and gives it the scope's role in the repository unless it has a higher one."""
    if scope.repository:
        require(actor, scope.repository, Access.LEAD, person=True)
    else:
        require_admin(actor)
    with transaction.atomic():
        bot = User.objects.filter(username=clean(name)).first() or add_bot(name)
        if not is_bot(bot):
            raise Conflict("not_a_bot", f"{name} is a person. Give the bot another name.")
        if scope.repository:
            held = access_to(Actor.of(bot), scope.repository)
            if not (held and held.includes(scope.role)):
                set_role(actor, scope.repository, bot, scope.role)
        return _issue(actor, bot, scope)


def create_personal_token(actor: Actor, scope: Scope) -> str:
    """What is done with it counts as done by the person's script, so nobody can make one for somebody else."""
    if actor.is_bot or actor.user_id is None:
        raise Forbidden("person_required", "Only a person may make a token of their own.")
    if scope.repository:
        require(actor, scope.repository, scope.role)
    return _issue(actor, User.objects.get(pk=actor.user_id), scope)


def managed_tokens(actor: Actor) -> QuerySet[Token]:
    """One's own, and the bots' in the repositories that one leads. An administrator manages all."""
    tokens = Token.objects.select_related("user__account", "repository").order_by("-id")
    if actor.is_admin:
        return tokens
    led = Membership.objects.filter(user=actor.user_id, role=Access.LEAD).values("repository")
    return tokens.filter(Q(user=actor.user_id) | Q(user__account__is_bot=True, repository__in=led))


def revoke_token(actor: Actor, id: int) -> Token:
    token = managed_tokens(actor).filter(pk=id).first()
    if token is None:
        raise NotFound("unknown_token", f"There is no token {id}.")
    if not token.revoked_at:
        with transaction.atomic():
            token.revoked_at = timezone.now()
            token.save(update_fields=["revoked_at"])
            note_access(actor, AccessChange.Kind.TOKEN, token.user.username, False, token)
    return token


def recognise(secret: str) -> Token:
    token = Token.objects.select_related("user__account").filter(digest=digest(clean(secret))).first()
    if token is None:
        raise Unauthenticated("bad_token", "The token is not known here.")
    if token.state != "active":
        ended = token.revoked_at or token.expires_at
        raise Unauthenticated(f"token_{token.state}", f"The token has been {token.state} since {ended:%Y-%m-%d}.")
    if not token.user.is_active:
        raise Unauthenticated("account_disabled", f"The account {token.user.username} is disabled.")
    now = timezone.now()
    if token.used_at is None or token.used_at < now - _NOTE_USE_EVERY:
        token.used_at = now
        token.save(update_fields=["used_at"])
    return token


def actor_of(token: Token) -> Actor:
    narrowed = {"at_most": Access(token.role), "only_repository": token.repository_id, "may_accept": token.may_accept}
    owner = Actor.of(token.user)
    return replace(owner, kind=owner.kind if owner.is_bot else ActorKind.SCRIPT, **narrowed)  # type: ignore[arg-type]


@transaction.atomic
def _issue(actor: Actor, user: User, scope: Scope) -> str:
    if not 0 < scope.days <= MOST_DAYS:
        raise Refusal("bad_expiry", f"A token lasts from 1 to {MOST_DAYS:,} days.")
    if not user.is_active:
        raise Conflict("account_disabled", f"The account {user.username} is disabled. Enable it first.")
    secret = _PREFIX + secrets.token_hex(32)
    token = Token.objects.create(
        user=user,
        digest=digest(secret),
        hint=secret[: len(_PREFIX) + 6],
        repository=scope.repository,
        role=scope.role,
        may_accept=scope.may_accept,
        created_by=actor.name,
        expires_at=timezone.now() + timedelta(days=scope.days),
    )
    note_access(actor, AccessChange.Kind.TOKEN, user.username, True, token)
    return secret
