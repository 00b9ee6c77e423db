"""Print a round, or list the newest rounds."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ledger.cli import backend
from ledger.cli.options import add_repository_option
from ledger.cli.rounds.printing import print_record
from ledger.cli.terminal.screen import harmless, print_table
from reviews.backend.shapes import ListedRound
from reviews.errors import NotFound, Refusal
from reviews.rules.text import listed, shorten
from reviews.rules.vocabulary import RoundState

_LISTED = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("round", type=int, nargs="?", metavar="ROUND-ID")
    parser.add_argument("--json", action="store_true", help="print the round record and nothing else")
    parser.add_argument("--raw", metavar="REVIEWER", help="print what this reviewer handed back")
    add_repository_option(parser, default="all")


def run(options: Namespace) -> None:
    if options.round is None:
        if options.json or options.raw:
            raise Refusal("bad_options", "--json and --raw are of one round. Give its id.")
        newest = backend.rounds.newest(options.repo, _LISTED)
        print_table(map(_row, newest), "There are no rounds yet. `review-ledger review` runs one.")
    elif options.raw:
        _raw(backend.rounds.record(options.round), options.raw)
    else:
        print_record(backend.rounds.record(options.round), options.json)


def _row(one: ListedRound) -> list[str]:
    status = "waiting for triage" if one.state == RoundState.TRIAGE else one.state
    if one.state == RoundState.CLOSED:
        status = one.outcome.replace("_", " ") + ", overridden" * one.overridden + ", stale" * one.stale
    title = shorten(harmless(one.title), 60)
    return [str(one.id), f"{one.opened_at:%Y-%m-%d}", one.repository, one.seat, f"round {one.round}", status, title]


def _raw(record: dict[str, Any], reviewer: str) -> None:
    replies = [(one["reviewer"], one["raw"]) for one in record["assignments"] if one.get("raw") is not None]
    if reviewer not in dict(replies):
        others = listed(list(dict(replies)), 25) or "nobody"
        message = f"Round {record['id']} shows no reply from '{reviewer}'. It has replies from {others}."
        raise NotFound("unknown_reviewer", message)
    print(harmless("\n".join(line.expandtabs() for by, raw in replies if by == reviewer for line in raw.splitlines())))
