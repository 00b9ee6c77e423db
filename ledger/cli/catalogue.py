"""Every command is a module: its docstring is its help, `add_arguments` its options, and `run` gives its exit code."""

from argparse import ArgumentParser
from importlib import import_module
from typing import Any

_GROUPS = {
    "rounds": "review triage show retry cancel void override settle audit addendum grant",
    "seats": "seat ticket resolve deferred",
    "records": "export verify checkpoint replay report join redact",
    "admin": "serve worker doctor demo backup restore repo policy user token webhook github gitea",
}
COMMANDS = {name: f"ledger.cli.{group}.{name}" for group, names in _GROUPS.items() for name in names.split()}


class _WholeWords(ArgumentParser):
    """A script that shortened an option would break on the day when another begins with the same letters."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)


def parser_of(name: str) -> ArgumentParser:
    command = import_module(COMMANDS[name])
    parser = _WholeWords(prog=f"review-ledger {name}", description=command.__doc__)
    parser.set_defaults(run=command.run)
    command.add_arguments(parser)
    return parser


def command_list() -> str:
    lines = [f"  {name:<11} " + (parser_of(name).description or "").partition("\n")[0] for name in sorted(COMMANDS)]
    return "\n".join(["usage: review-ledger COMMAND [--help]\n", *lines])
