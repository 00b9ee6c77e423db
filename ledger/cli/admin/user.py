"""List people and bots, add a person, and set roles and passwords."""

import getpass
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from ledger.cli import backend
from ledger.cli.options import (
    ROLES,
    add_repository_option,
)
from ledger.cli.terminal.screen import note, print_table
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.rules.text import decode


def add_arguments(parser: ArgumentParser) -> None:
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
    parsers["add"].add_argument("--role", type=str.lower, choices=ROLES, help="with --repo, reviewer by default")
    parsers["role"].add_argument("role", type=str.lower, choices=[*ROLES, "none"])
    for name in ("add", "role"):
        add_repository_option(parsers[name])
    parsers["set"].add_argument("--active", action=BooleanOptionalAction, help="can sign in, and tokens work")
    parsers["set"].add_argument("--alias", action="append", help="a name or address that they commit under")


def run(options: Namespace) -> None:
    name = getattr(options, "name", None)
    backend.connect("refuse" if name is None else "create")
    match options.action:
        case "add":
            role = options.role or (options.repo and "reviewer")
            path = backend.accounts.add(options.name, options.email or "", bool(options.admin), role, options.repo)
            return _print_link(options.name, path)
        case "reset":
            return _print_link(options.name, backend.accounts.reset(options.name))
        case "role":
            backend.accounts.give_role(options.name, None if options.role == "none" else options.role, options.repo)
        case "set":
            given = {key: getattr(options, key) for key in ("email", "admin", "active")}
            backend.accounts.change(options.name, aliases=options.alias, **given)
        case "password":
            backend.accounts.set_password(options.name, _password())
    return print_table(backend.accounts.rows(name))


def _password() -> str:
    """Never an option, which other users of the machine could read."""
    if not sys.stdin.isatty():
        return decode(sys.stdin.buffer.read(4_096)).rstrip("\r\n")
    if (password := getpass.getpass("New password: ")) != getpass.getpass("Again: "):
        raise Refusal("passwords_differ", "The two passwords differ. Nothing was changed.")
    return password


def _print_link(name: str, path: str) -> None:
    public = load_config().public_url
    print((public or "http://127.0.0.1:8000") + path)
    guess = "" if public else " With public_url in config.toml, it would have the server's real address."
    note(f"That link signs {name} in once, within two hours, to set a password.{guess}")
