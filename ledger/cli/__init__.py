"""The `review-ledger` command. Every refusal on the command line is translated here."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from typing import NoReturn

from ledger import __version__
from ledger.cli import backend
from ledger.cli.catalogue import COMMANDS, command_list, parser_of, server_for
from ledger.cli.terminal.screen import note, print_json
from reviews.caller import calling_agent
from reviews.errors import PersonNeeded, Refusal
from reviews.rules.values import suggestion

BAD_INPUT, PERSON_NEEDED, INTERRUPTED = 2, 3, 130
_HELP = ("help", "--help", "-h")


def main(*, with_django_commands: bool = False) -> NoReturn:
    # Not setdefault: a developer's shell may point this at the project under review.
    os.environ["DJANGO_SETTINGS_MODULE"] = "ledger.settings"
    # A command makes next to no garbage, and looking for it, also on the way out, takes a third of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that is not UTF-8 must not turn a verdict into a traceback, whose exit status is also 1.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = run(sys.argv[1:] or ["help"], with_django_commands)
        sys.stdout.flush()
    except Refusal as refusal:
        agent = refusal.code == "person_required" and calling_agent()
        why = f" {agent[1]} is set, so ask your user to run this in their own terminal." if agent else ""
        _fail(refusal.code, refusal.with_usage + why, PERSON_NEEDED if isinstance(refusal, PersonNeeded) else BAD_INPUT)
    except KeyboardInterrupt:
        _fail("interrupted", "Interrupted.", INTERRUPTED)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        # Python would otherwise try to write what is left, and fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:
            sys.exit(128 + signal.SIGPIPE)
        _fail(
            "cannot_write",
            f"{error.filename or 'A file'} cannot be written: {error.strerror}. Free some space.",
            BAD_INPUT,
        )
    sys.exit(status)


def run(arguments: list[str], with_django_commands: bool = False) -> int | None:
    # The option may stand before the command, as git's own do.
    ahead = 2 if arguments[0] == "--server" else 1 if arguments[0].startswith("--server=") else 0
    name, *rest = [*arguments[ahead:], *arguments[:ahead]]
    if name == "help" and rest and rest[0] in COMMANDS:
        name, rest = rest[0], ["--help"]
    if name in COMMANDS:
        options = parser_of(name).parse_args(rest)
        with backend.session:
            if url := server_for(name, options):
                backend.use_server(url)
            return options.run(options)
    if name == "--version":
        print(f"review-ledger {__version__}")
    elif name in _HELP and not (rest and with_django_commands):
        print(command_list())
    elif not with_django_commands:
        raise Refusal("unknown_command", f"There is no command '{name}'.{suggestion(name, sorted(COMMANDS))}")
    if with_django_commands and name != "--version":
        backend.run_django_command()
    return 0


def _fail(code: str, message: str, status: int) -> NoReturn:
    if "--json" in sys.argv and {"review", "todo"} & set(sys.argv[1:4]):
        print_json({"outcome": None, "error": {"code": code, "message": message}})
    note(f"review-ledger: {message}")
    sys.exit(status)
