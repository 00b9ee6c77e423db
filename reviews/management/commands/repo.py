from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from reviews.access import Actor
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import add_repository, configure_repository, register_checkout
from reviews.config import load_config, typed_path
from reviews.management.base import LedgerCommand, add_repository_option, chosen_repository
from reviews.models import Repository
from reviews.queries.rounds.checkouts import this_host
from reviews.sources.checkout import find_checkout
from reviews.terminal.screen import Screen


class Command(LedgerCommand):
    help = "List repositories, add one, or change its settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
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
            "--commands-on-forks", action=BooleanOptionalAction, help="run commands on changes from forks"
        )

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        shown = Repository.objects.order_by("name")
        if options["action"] == "add":
            shown = shown.filter(pk=_add(actor, options["path"], options["name"]).pk)
        elif options["action"] == "set":
            repository = chosen_repository(actor, options["repo"])
            settings = {name: options[name] for name in Repository.lifecycle if options.get(name) is not None}
            if options["path"]:
                settings |= _place(options["path"])
            if settings:
                configure_repository(actor, repository, **settings)
            shown = shown.filter(pk=repository.pk)
        with Screen() as screen:
            if not shown:
                screen.line("There are no repositories yet. `review-ledger review` in a checkout adds it.")
            default = load_config().policy
            screen.table(
                (
                    [r.name, f"policy {r.policy or default}", r.git_dir.removesuffix("/.git") or "no folder"]
                    for r in shown
                ),
                indent=0,
            )


def _add(actor: Actor, path: str | None, name: str | None) -> Repository:
    if name:
        return add_repository(actor, name, **(_place(path) if path else {}))
    return register_checkout(actor, find_checkout(typed_path(path or ".")))


def _place(path: str) -> dict[str, str]:
    return {"git_dir": str(find_checkout(typed_path(path)).git_dir), "host": this_host()}
