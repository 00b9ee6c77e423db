"""The one way from a command to a ledger. Ids, names and records cross it, and never a row of the database.

A command calls `backend.PART.function(...)`. Asking for a part opens the local ledger, and only then imports Django.
Where a server is named, the call goes there instead.
"""

# ruff: noqa: F401
from contextlib import ExitStack
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from ledger.cli.terminal.progress import live_progress
from ledger.cli.terminal.screen import note

_OUTSIDE_THE_APP = {
    "backups": "ledger.backups.files",
    "service": "ledger.serving.service",
    "forges": "reviews.forges.command_line",
}
session = ExitStack()  # closes what a command has opened
_opened: list[bool] = []
_servers: list["Server"] = []


def use_server(url: str) -> None:
    from ledger.cli.server import Server

    _servers.append(Server(url))
    session.callback(_servers.clear)


def remote() -> "Server | None":
    return next(iter(_servers), None)


def connect(if_missing: Literal["refuse", "create", "go on"] = "refuse", *, publish: bool = True) -> bool:
    """Whether there is a ledger. Only a command that adds to it creates it, so a mistyped folder never passes for one.

    With `publish`, what the command queues for a forge goes out before it exits, since no server may be running.
    """
    if _servers:
        return True
    if not _opened:
        from ledger.database import open_ledger

        _opened.append(session.enter_context(open_ledger(if_missing)))
        session.callback(_opened.clear)
        from reviews.backend import publishing, running

        running.audience.watch, running.audience.tell = live_progress, note
        if publish:
            session.callback(publishing.publish_now)
    return _opened[0]


def run_django_command() -> None:
    from django.core.management import execute_from_command_line

    from ledger.database import find_ledger

    find_ledger(create=True)
    execute_from_command_line()


if TYPE_CHECKING:
    from ledger.backups import files as backups
    from ledger.cli.server import Server
    from ledger.serving import service
    from reviews.backend import (
        accounts,
        branches,
        health,
        opening,
        records,
        repositories,
        rounds,
        sample,
        seats,
        sent,
        tokens,
        webhooks,
    )
    from reviews.forges import command_line as forges
else:

    def __getattr__(part: str) -> object:
        if part.startswith("_"):
            raise AttributeError(part)
        if _servers:
            from ledger.cli.server import Part

            return Part(_servers[0], part)
        connect()
        return import_module(_OUTSIDE_THE_APP.get(part, f"reviews.backend.{part}"))
