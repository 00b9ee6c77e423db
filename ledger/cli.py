"""The `review-ledger` command. Every refusal on the command line is translated here."""

import atexit
import errno
import gc
import io
import os
import pkgutil
import signal
import sys
from importlib import import_module
from typing import Any, NoReturn

from ledger import __version__
from reviews.errors import PersonNeeded, Refusal
from reviews.management import commands

# These start faster without Django's set-up, or choose their own data folder.
_WITHOUT_DATABASE = {"join", "demo"}
_WITH_CHORES = {"serve", "worker"}
BAD_INPUT, PERSON_NEEDED, INTERRUPTED = 2, 3, 130


def main(*, with_django_commands: bool = False) -> NoReturn:
    # Not setdefault: a developer's shell may point this at the project under review.
    os.environ["DJANGO_SETTINGS_MODULE"] = "ledger.settings"
    # Collecting Django's and a model client's classes on the way out takes a quarter of a short review's time.
    atexit.register(gc.freeze)
    # At the default of 700, collecting takes a tenth of the start, and finds next to nothing.
    gc.set_threshold(50_000)
    atexit.register(_close_database)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that is not UTF-8 must not turn a verdict into a traceback, whose exit status is also 1.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(sys.argv[1:], with_django_commands)
        sys.stdout.flush()
    except PersonNeeded as refusal:
        _fail(refusal.with_usage, PERSON_NEEDED)
    except Refusal as refusal:
        _fail(refusal.with_usage, BAD_INPUT)
    except KeyboardInterrupt:
        _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail(f"{error.filename or 'A file'} cannot be written: {error.strerror}. Free some space.", BAD_INPUT)
    sys.exit(0)


def _close_database() -> None:
    """Until SQLite's last connection closes, the newest writes are beside the database file and not in it."""
    # Settings that were refused are not among the modules, and would be refused again here.
    if (database := sys.modules.get("django.db")) and "ledger.settings" in sys.modules:
        database.connections.close_all()


def _run(arguments: list[str], with_django_commands: bool) -> None:
    names = sorted(module.name for module in pkgutil.iter_modules(commands.__path__) if not module.name.startswith("_"))
    name = arguments[0].replace("-", "_") if arguments else "help"
    if name == "__version":
        print(f"review-ledger {__version__}")
    elif name in names:
        _run_own(name, arguments[1:])
    elif with_django_commands:
        from django.core.management import execute_from_command_line

        execute_from_command_line()
    elif name == "help" and arguments[1:] and arguments[1] in names:
        _run_own(arguments[1], ["--help"])
    elif name in ("help", "__help", "_h"):
        _list_commands(names)
    else:
        from reviews.rules.values import suggestion

        raise Refusal("unknown_command", f"There is no command '{arguments[0]}'.{suggestion(arguments[0], names)}")


def _run_own(name: str, arguments: list[str]) -> None:
    import django
    from django.db import InterfaceError, OperationalError

    if name not in _WITHOUT_DATABASE:
        django.setup()
    command = import_module(f"{commands.__name__}.{name}").Command()
    command._called_from_command_line = True
    parser = command.create_parser("review-ledger", name.replace("_", "-"))
    options = vars(parser.parse_args(arguments))
    try:
        if name not in _WITHOUT_DATABASE and getattr(command, "needs_database", lambda options: True)(options):
            from ledger.database import prepare_database

            prepare_database()
        _handle(command, options)
    except (OperationalError, InterfaceError) as error:
        from reviews.outages import explain_outage

        raise Refusal("database", explain_outage(error)) from None


def _handle(command: Any, options: dict[str, Any]) -> None:
    try:
        command.handle(**options)
    finally:
        # What a command queued for GitHub goes out before it exits, since no server may be running.
        outbox = sys.modules.get("reviews.forges.github.outgoing.outbox")
        if outbox and outbox.touched_links and command.__module__.rpartition(".")[2] not in _WITH_CHORES:
            from reviews.management.publishing import publish_now

            publish_now()


def _list_commands(names: list[str]) -> None:
    import django

    django.setup()
    print("usage: review-ledger COMMAND [--help]\n")
    for name in names:
        summary = import_module(f"{commands.__name__}.{name}").Command.help.split("\n")[0]
        print(f"  {name.replace('_', '-'):<11} {summary}")


def _fail(message: str, status: int) -> NoReturn:
    from reviews.rules.text import inert

    print("review-ledger:", "\n".join(map(inert, message.split("\n"))), file=sys.stderr)
    sys.exit(status)
