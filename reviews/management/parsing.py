"""How every command reads its options. It imports no model, so that it serves those that start without Django."""

from typing import Any

from django.core.management.base import BaseCommand, CommandParser


class _WholeWords(CommandParser):
    """A script that shortened an option would break on the day when another begins with the same letters."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)


class PlainCommand(BaseCommand):
    requires_system_checks = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        """Without Django's own options, which mean nothing here."""
        parser = _WholeWords(prog=f"{prog_name} {subcommand}", description=self.help, called_from_command_line=True)
        parser.set_defaults(force_color=False, no_color=False, skip_checks=True)
        self.add_arguments(parser)
        return parser
