"""Every command is a module: its docstring is its help, `add_arguments` its options, and `run` gives its exit code."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from importlib import import_module
from typing import Any, NoReturn

from reviews.errors import Refusal

_GROUPS = {
    "rounds": "review todo triage show retry cancel void override settle audit addendum grant",
    "seats": "seat ticket resolve deferred finding note reopen",
    "automation": "ci hook mcp",
    "records": "export verify checkpoint key replay report join redact",
    "admin": "init serve worker doctor demo backup restore repo policy user token webhook github gitea",
}
COMMANDS = {name: f"ledger.cli.{group}.{name}" for group, names in _GROUPS.items() for name in names.split()}

_ON_A_SERVER = {*_GROUPS["rounds"].split(), *_GROUPS["seats"].split(), "ci", "mcp", "export", "report"}


class _WholeWords(ArgumentParser):
    """A script that shortened an option would break on the day when another begins with the same letters."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        if self.prog.split()[1] in _ON_A_SERVER:
            self.add_argument(
                "--server", default=SUPPRESS, metavar="URL", help="a central ledger (default: REVIEW_LEDGER_URL)"
            )

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise Refusal("bad_options", message)


def server_for(name: str, options: Namespace) -> str:
    """Empty for the local ledger, which is all that the commands for running one know."""
    return getattr(options, "server", os.environ.get("REVIEW_LEDGER_URL", "")) if name in _ON_A_SERVER else ""


def parser_of(name: str) -> ArgumentParser:
    command = import_module(COMMANDS[name])
    parser = _WholeWords(prog=f"review-ledger {name}", description=command.__doc__)
    parser.set_defaults(run=command.run)
    command.add_arguments(parser)
    return parser


def command_list() -> str:
    lines = [f"  {name:<11} " + (parser_of(name).description or "").partition("\n")[0] for name in sorted(COMMANDS)]
    return "\n".join(["usage: review-ledger COMMAND [--help]\n", *lines])
