"""As a lead, take a finding's dismissal back. A verdict that rested on it goes stale."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_reason_option
from ledger.cli.seats.finding import add_finding_arguments
from ledger.cli.terminal.screen import say
from reviews.rules.record import phrases


def add_arguments(parser: ArgumentParser) -> None:
    add_finding_arguments(parser)
    add_reason_option(parser, required=True)


def run(options: Namespace) -> None:
    say(phrases.reopened(*backend.seats.reopen(options.repo, options.seat, options.finding, options.reason)))
