from argparse import ArgumentParser
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.errors import NotFound, Refusal
from reviews.management.base import LedgerCommand, add_repository_option, chosen_repository, show
from reviews.models import Round
from reviews.queries.lookup import find_round
from reviews.queries.rounds.record import round_record, rounds
from reviews.rules.text import listed, shorten
from reviews.rules.vocabulary import RoundState
from reviews.terminal.screen import Screen

_LISTED = 30


class Command(LedgerCommand):
    help = "Print a round, or list the newest rounds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("round", type=int, nargs="?", metavar="ROUND-ID")
        parser.add_argument("--json", action="store_true", help="print the round record and nothing else")
        parser.add_argument("--raw", metavar="REVIEWER", help="print what this reviewer handed back")
        add_repository_option(parser, default="all")

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        if options["round"] is None:
            if options["json"] or options["raw"]:
                raise Refusal("bad_options", "--json and --raw are of one round. Give its id.")
            chosen = {"repository": chosen_repository(actor, options["repo"])} if options["repo"] else {}
            _list(list(rounds().filter(**chosen).order_by("-id")[:_LISTED]))
        elif options["raw"]:
            _raw(find_round(actor, options["round"]), options["raw"])
        else:
            show(find_round(actor, options["round"]), as_json=options["json"])


def _list(newest: list[Round]) -> None:
    with Screen() as screen:
        if not newest:
            screen.line("There are no rounds yet. `review-ledger review` runs one.")
        screen.table(
            [
                [
                    str(r.pk),
                    f"{r.created_at:%Y-%m-%d}",
                    r.repository.name,
                    r.generation.key,
                    f"round {r.number}",
                    _status(r),
                    shorten(r.title, 60),
                ]
                for r in newest
            ],
            indent=0,
        )


def _status(round: Round) -> str:
    if round.state != RoundState.CLOSED:
        return "waiting for triage" if round.state == RoundState.TRIAGE else round.state
    record = round_record(round)
    notes = ["overridden"] * bool(record.override) + ["stale"] * record.stale
    return ", ".join([round.outcome.replace("_", " "), *notes])


def _raw(round: Round, reviewer: str) -> None:
    assignments = [a for a in round_record(round).assignments if a.raw is not None]
    if all(a.reviewer != reviewer for a in assignments):
        others = listed([a.reviewer for a in assignments], 25) or "nobody"
        raise NotFound(
            "unknown_reviewer", f"Round {round.pk} shows no reply from '{reviewer}'. It has replies from {others}."
        )
    with Screen() as screen:
        for line in (line for a in assignments if a.reviewer == reviewer for line in (a.raw or "").splitlines()):
            screen.line(line.expandtabs())
