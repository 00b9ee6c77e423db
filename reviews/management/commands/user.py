import getpass
import sys
from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from reviews.access import Access, Actor
from reviews.actions.admin import people
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import set_role
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.management.base import LedgerCommand, add_repository_option, chosen_repository
from reviews.queries.lookup import find_account
from reviews.rules.text import clean, decode
from reviews.terminal.screen import Screen

_ROLES = list(map(str, Access))


class Command(LedgerCommand):
    help = "List people and bots, add a person, and set roles and passwords."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action")
        actions.add_parser("list", help="the default")
        helps = {
            "add": "add a person, and print a link that signs them in once",
            "role": "give a person or a bot a role in a repository, or take it away",
            "set": "change an account",
            "password": "set a password, asked for or read from standard input",
            "reset": "remove a password, and print a link that signs them in once",
        }
        parsers = {name: actions.add_parser(name, help=help) for name, help in helps.items()}
        for one in parsers.values():
            one.add_argument("name", metavar="NAME")
        for name in ("add", "set"):
            parsers[name].add_argument("--email", help="for security alerts")
            parsers[name].add_argument("--admin", action=BooleanOptionalAction, help="a lead everywhere, and more")
        parsers["add"].add_argument("--role", type=str.lower, choices=_ROLES, help="with --repo, reviewer by default")
        parsers["role"].add_argument("role", type=str.lower, choices=[*_ROLES, "none"])
        for name in ("add", "role"):
            add_repository_option(parsers[name])
        parsers["set"].add_argument("--active", action=BooleanOptionalAction, help="can sign in, and tokens work")
        parsers["set"].add_argument("--alias", action="append", help="a name or address that they commit under")

    def handle(self, *args: str, **options: Any) -> None:
        actor, shown = local_actor(), User.objects.order_by("username")
        if options["action"] == "add":
            return _print_link(_add(actor, options))
        if options["action"] not in (None, "list"):
            user = find_account(username=clean(options["name"]))
            _change(actor, user, options)
            if options["action"] == "reset":
                return _print_link(user)
            shown = shown.filter(pk=user.pk)
        return _print(shown)


def _add(actor: Actor, options: dict[str, Any]) -> User:
    with transaction.atomic():
        user = people.add_person(actor, options["name"], email=options["email"] or "", admin=bool(options["admin"]))
        if options["role"] or options["repo"]:
            set_role(actor, chosen_repository(actor, options["repo"]), user, Access(options["role"] or "reviewer"))
    return user


def _change(actor: Actor, user: User, options: dict[str, Any]) -> None:
    match options["action"]:
        case "role":
            role = None if options["role"] == "none" else Access(options["role"])
            set_role(actor, chosen_repository(actor, options["repo"]), user, role)
        case "set":
            given = {name: options[name] for name in ("email", "admin", "active")}
            people.change_account(actor, user, aliases=options["alias"], **given)
        case "password":
            people.set_password(actor, user, _password())
        case "reset":
            people.forget_password(actor, user)


def _password() -> str:
    """Never an option, which other users of the machine could read."""
    if not sys.stdin.isatty():
        return decode(sys.stdin.buffer.read(4_096)).rstrip("\r\n")
    if (password := getpass.getpass("New password: ")) != getpass.getpass("Again: "):
        raise Refusal("passwords_differ", "The two passwords differ. Nothing was changed.")
    return password


def _print_link(user: User) -> None:
    from reviews.web.sign_in import one_time_link_path

    public = load_config().public_url
    print((public or "http://127.0.0.1:8000") + one_time_link_path(user))
    guess = "" if public else " With public_url in config.toml, it would have the server's real address."
    print(f"That link signs {user.username} in once, within two hours, to set a password.{guess}", file=sys.stderr)


def _print(users: QuerySet[User]) -> None:
    with Screen() as screen:
        rows = (
            [
                user.username,
                "bot" if people.is_bot(user) else "administrator" if user.is_superuser else "person",
                user.email if user.is_active else "disabled",
                ", ".join(f"{one.role} in {one.repository}" for one in user.memberships.all() if one.role),
            ]
            for user in users.select_related("account").prefetch_related("memberships__repository")
        )
        screen.table(rows, indent=0)
