"""The options that choose rounds, for `report`, `export` and `replay`."""

from argparse import ArgumentParser
from typing import Any

import tzlocal

from reviews.access import Actor
from reviews.analytics.selection import Selection, select, zone_of
from reviews.management.base import add_repository_option, chosen_repository

_OPTIONS = ("repo", "since", "until", "author", "reviewer", "policy")


def add_filter_options(parser: ArgumentParser, *, policy: str = "--policy") -> None:
    group = parser.add_argument_group("which rounds")
    add_repository_option(group, default="all")
    group.add_argument("--since", metavar="DATE", help="the first day, such as 2025-01-01")
    group.add_argument("--until", metavar="DATE", help="the last day")
    group.add_argument("--author", metavar="NAME")
    group.add_argument("--reviewer", metavar="NAME")
    group.add_argument(policy, dest="policy", metavar="NAME", help="rounds that ran under this policy")
    group.add_argument("--time-zone", metavar="ZONE", help="default: your account's, else this machine's")


def any_filter(options: dict[str, Any]) -> bool:
    return any(options[name] for name in _OPTIONS)


def selection_of(actor: Actor, options: dict[str, Any], *, recent: bool = False) -> Selection:
    named = chosen_repository(actor, options["repo"]).name if options["repo"] else ""
    try:
        here = tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):
        here = None  # every report names its zone, which is then UTC
    return select(
        actor, options | {"repository": named}, zone=zone_of(actor, options["time_zone"], here), recent=recent
    )
