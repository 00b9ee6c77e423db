import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from reviews.access import Access, Actor
from reviews.actions.admin import tokens
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import add_repository, register_checkout
from reviews.config import typed_path
from reviews.errors import Refusal
from reviews.management.base import LedgerCommand, add_repository_option
from reviews.models import Membership, Repository
from reviews.rules.text import clean, listed
from reviews.sources.checkout import find_checkout
from reviews.terminal.screen import Screen


class Command(LedgerCommand):
    help = "Create, list and revoke API tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action")
        actions.add_parser("list", help="the default")
        create = actions.add_parser("create", help="print a new token for a bot, creating the bot if need be")
        who = create.add_mutually_exclusive_group(required=True)
        who.add_argument("name", nargs="?", metavar="NAME", help="the bot")
        who.add_argument("--personal", action="store_true", help="a token of your own, which acts as a person")
        create.add_argument("--role", type=str.lower, choices=list(map(str, Access)), default="reviewer")
        add_repository_option(create)
        create.add_argument("--everywhere", action="store_true", help="for every repository where it has a role")
        create.add_argument("--may-accept", action="store_true", help="let the bot accept a batch's proposals")
        create.add_argument("--days", type=int, default=tokens.DEFAULT_DAYS, help="until it expires (default: 365)")
        actions.add_parser("revoke", help="end a token at once").add_argument(
            "id", type=int, metavar="ID", help="from `token list`"
        )

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        if options["action"] == "create":
            return _create(actor, options)
        shown = tokens.managed_tokens(actor)
        if options["action"] == "revoke":
            shown = shown.filter(pk=tokens.revoke_token(actor, options["id"]).pk)
        with Screen() as screen:
            if not shown:
                screen.line("There are no tokens yet. `review-ledger token create NAME` makes one.")
            rows = (
                [
                    *(str(token.pk), token.user.username, f"{token.hint}…"),
                    f"{token.role} in {token.repository or 'any repository'}" + ", may accept" * token.may_accept,
                    f"until {token.expires_at:%Y-%m-%d}" if token.state == "active" else token.state,
                    f"used {token.used_at:%Y-%m-%d}" if token.used_at else "never used",
                ]
                for token in shown
            )
            screen.table(rows, indent=0)
        return None


def _create(actor: Actor, options: dict[str, Any]) -> None:
    if options["everywhere"] and options["repo"]:
        raise Refusal("bad_options", "Give --repo or --everywhere, not both.")
    name = actor.name if options["personal"] else options["name"]
    with transaction.atomic():
        repository = None if options["everywhere"] else _repository(actor, name, options["repo"])
        scope = tokens.Scope(repository, Access(options["role"]), options["may_accept"], options["days"])
        if options["personal"]:
            secret = tokens.create_personal_token(actor, scope)
        else:
            secret = tokens.create_bot_token(actor, name, scope)
    print(secret)
    if repository:
        folder = "" if repository.git_dir else ", which has no folder and takes diffs and documents"
        _say(f"{name} is a {scope.role} in {repository.name}{folder}. The token is not shown again.")
    elif options["personal"] or _has_roles(name):
        _say(f"The token works wherever {name} has a role, at most as a {scope.role}. It is not shown again.")
    else:
        how = f"review-ledger user role {name} {scope.role} --repo R"
        _say(f"{name} has no role yet, so the token sees nothing until you give it one: {how}")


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


def _say(note: str) -> None:
    """Standard output holds the token alone."""
    print(note, file=sys.stderr)
