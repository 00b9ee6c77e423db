"""Create, list and revoke API tokens."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import ROLES, add_repository_option
from ledger.cli.terminal.screen import note, print_table
from reviews.errors import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action")
    actions.add_parser("list", help="the default")
    create = actions.add_parser("create", help="print a new token for a bot, creating the bot if need be")
    who = create.add_mutually_exclusive_group(required=True)
    who.add_argument("name", nargs="?", metavar="NAME", help="the bot")
    who.add_argument("--personal", action="store_true", help="a token of your own, which acts as a person")
    create.add_argument("--role", type=str.lower, choices=ROLES, default="reviewer")
    add_repository_option(create)
    create.add_argument("--everywhere", action="store_true", help="for every repository where it has a role")
    create.add_argument("--may-accept", action="store_true", help="let the bot accept a batch's proposals")
    create.add_argument("--days", type=int, default=365, help="until it expires (default: 365)")
    actions.add_parser("revoke", help="end a token at once").add_argument(
        "id", type=int, metavar="ID", help="from `token list`"
    )


def run(options: Namespace) -> None:
    if options.action != "create":
        rows = backend.tokens.revoke(options.id) if options.action == "revoke" else backend.tokens.rows()
        print_table(rows, "There are no tokens yet. `review-ledger token create NAME` makes one.")
        return
    if options.everywhere and options.repo:
        raise Refusal("bad_options", "Give --repo or --everywhere, not both.")
    backend.connect("create")
    scope = options.role, options.may_accept, options.days
    secret, reach = backend.tokens.create(options.name, options.repo, options.everywhere, *scope)
    print(secret)
    note(reach)
