"""Options that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable

from reviews.rules.changes.criteria import ticket_name

_FILTERS = ("repo", "since", "until", "author", "reviewer", "policy")
ROLES = ["viewer", "reviewer", "lead"]


def add_round_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("round", type=int, metavar="ROUND-ID")
    parser.add_argument("--json", action="store_true", help="print the round record and nothing else")


def add_repository_option(parser: _ActionsContainer, default: str = "the current checkout") -> None:
    parser.add_argument("--repo", metavar="R", help=f"a repository's name or path (default: {default})")


def add_reason_option(parser: ArgumentParser, help: str = "why, for the record", *, required: bool = False) -> None:
    parser.add_argument("--reason", required=required, default="", metavar="TEXT", help=help)


def add_filter_options(parser: ArgumentParser, *, policy: str = "--policy") -> None:
    group = parser.add_argument_group("which rounds")
    add_repository_option(group, default="all")
    group.add_argument("--since", metavar="DATE", help="the first day, such as 2025-01-01")
    group.add_argument("--until", metavar="DATE", help="the last day")
    group.add_argument("--author", metavar="NAME")
    group.add_argument("--reviewer", metavar="NAME")
    group.add_argument(policy, dest="policy", metavar="NAME", help="rounds that ran under this policy")
    group.add_argument("--time-zone", metavar="ZONE", help="default: your account's, else this machine's")


def given_filters(options: Namespace) -> dict[str, str]:
    return {name: getattr(options, name) for name in _FILTERS if getattr(options, name)}


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise ArgumentTypeError(f"'{text}' is not a whole number from {least} to {most}")
        return int(text)

    return parse


def ticket_option(text: str) -> int | str:
    try:
        return ticket_name(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def add_workers_option(parser: ArgumentParser, least: int) -> None:
    parser.add_argument(
        "--workers", type=whole_number(least, 500), default=4, metavar="N", help="rounds run at once (default: 4)"
    )
