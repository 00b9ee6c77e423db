"""API tokens."""

from pathlib import Path

from django.db import transaction

from reviews.access import Access, Actor
from reviews.actions.admin import tokens
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import add_repository, register_checkout
from reviews.config import typed_path
from reviews.errors import Refusal
from reviews.models import Membership, Repository
from reviews.rules.text import clean, listed
from reviews.sources.checkout import find_checkout


def rows(**only: int) -> list[list[str]]:
    return [
        [
            *(str(token.pk), token.user.username, f"{token.hint}…"),
            f"{token.role} in {token.repository or 'any repository'}" + ", may accept" * token.may_accept,
            f"until {token.expires_at:%Y-%m-%d}" if token.state == "active" else token.state,
            f"used {token.used_at:%Y-%m-%d}" if token.used_at else "never used",
        ]
        for token in tokens.managed_tokens(local_actor()).filter(**only)
    ]


def revoke(id: int) -> list[list[str]]:
    return rows(pk=tokens.revoke_token(local_actor(), id).pk)


def create(
    bot: str | None, repo: str | None, everywhere: bool, role: str, may_accept: bool, days: int
) -> tuple[str, str]:
    """Without a bot, it is a personal one. Gives the token, and a sentence on where it works."""
    actor = local_actor()
    name = actor.name if bot is None else bot
    with transaction.atomic():
        repository = None if everywhere else _repository(actor, name, repo)
        scope = tokens.Scope(repository, Access(role), may_accept, days)
        secret = (
            tokens.create_personal_token(actor, scope) if bot is None else tokens.create_bot_token(actor, bot, scope)
        )
    if repository:
        folder = "" if repository.git_dir else ", which has no folder and takes diffs and documents"
        return secret, f"{name} is a {role} in {repository.name}{folder}. The token is not shown again."
    if bot is None or _has_roles(name):
        return secret, f"The token works wherever {name} has a role, at most as a {role}. It is not shown again."
    how = f"review-ledger user role {name} {role} --repo R"
    return secret, f"{name} has no role yet, so the token sees nothing until you give it one: {how}"


def _repository(actor: Actor, bot: str, named: str | None) -> Repository | None:
    """None where there is nothing to choose between: the token then follows its account's roles."""
    if named:
        if known := Repository.objects.filter(name=clean(named)).first():
            return known
        path = typed_path(named)
        is_path = "/" in named or named in (".", "..", "~") or (path / ".git").exists() or (path / "HEAD").is_file()
        return register_checkout(actor, find_checkout(path)) if is_path else add_repository(actor, named)
    try:
        checkout = find_checkout(Path())
    except Refusal as refusal:
        names = list(Repository.objects.order_by("name").values_list("name", flat=True))
        if len(names) > 1 and not (bot == actor.name or _has_roles(bot)):
            raise Refusal(refusal.code, f"{refusal} Name a repository with --repo: {listed(names)}.") from None
        return Repository.objects.get() if len(names) == 1 else None
    return register_checkout(actor, checkout)


def _has_roles(name: str) -> bool:
    return Membership.objects.filter(user__username=clean(name), role__in=list(Access)).exists()
