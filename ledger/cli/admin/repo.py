"""List repositories, add one, or change its settings."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace

from ledger.cli import backend
from ledger.cli.options import (
    add_repository_option,
)
from ledger.cli.terminal.screen import print_table


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action")
    actions.add_parser("list", help="the default")
    add = actions.add_parser("add", help="register a checkout, or a name that only takes diffs and documents")
    add.add_argument("path", nargs="?", metavar="PATH", help="default: the current checkout")
    add.add_argument("--name", help="default: its folder's. Without a PATH, it has no folder")
    change = actions.add_parser("set", help="change a repository's settings")
    add_repository_option(change)
    change.add_argument("--policy", metavar="NAME", help="its default policy; empty for that of config.toml")
    change.add_argument("--path", help="where its checkout has moved to")
    change.add_argument(
        "--forbid-self-override", action=BooleanOptionalAction, help="a lead cannot override their own change"
    )
    change.add_argument(
        "--authors-may-clear", action=BooleanOptionalAction, help="authors may clear their own blockers, on record"
    )
    change.add_argument("--commands-on-forks", action=BooleanOptionalAction, help="run commands on changes from forks")
    change.add_argument(
        "--due",
        dest="due_days",
        type=_due_days,
        metavar="SEVERITY=DAYS,...",
        help="such as blocker=7,major=30; empty for none",
    )


def _due_days(text: str) -> dict[str, int]:
    pairs = [part.partition("=") for part in text.lower().replace(",", " ").split()]
    if not all(days.isdecimal() for _, _, days in pairs):
        raise ArgumentTypeError(f"'{text}' is not a list such as blocker=7,major=30")
    return {severity: int(days) for severity, _, days in pairs}


def run(options: Namespace) -> None:
    name = None
    if options.action == "add":
        backend.connect("create")
        name = backend.repositories.add(options.path, options.name)
    elif options.action == "set":
        given = {
            name: getattr(options, name)
            for name in ("policy", "forbid_self_override", "authors_may_clear", "commands_on_forks", "due_days")
        }
        name = backend.repositories.configure(options.repo, options.path, given)
    rows = (
        [name, f"policy {policy}", folder or "no folder"] for name, policy, folder in backend.repositories.rows(name)
    )
    print_table(rows, "There are no repositories yet. `review-ledger review` in a checkout adds it.")
