import shlex
import sys
from argparse import ArgumentParser
from typing import Any

from reviews.access import Actor
from reviews.actions.decisions.regroup import merge_findings, split_finding
from reviews.actions.decisions.triage import Amendment, batch_version, refuse_batch, triage_batch
from reviews.errors import Refusal
from reviews.management.base import RoundCommand, add_reason_option
from reviews.models import Round
from reviews.queries.rounds.record import round_record
from reviews.rules.record import phrases
from reviews.rules.record.record import FindingRecord
from reviews.rules.text import inert
from reviews.rules.vocabulary import RoundState, Route, Severity
from reviews.terminal.round import print_round

# The same keys as on the triage page.
_KEYS = {"f": Route.FEATURE, "t": Route.TICKET, "i": Route.INLINE_FIX, "e": Route.DEFER, "d": Route.DROP}


class Command(RoundCommand):
    help = "Accept, amend or refuse a waiting batch, by options or by asking."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--accept", action="store_true", help="accept the proposals, but for those named with --set"
        )
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="FINDING=DISPOSITION[:REASON]",
            help=f"change one and accept the rest; a disposition is {', '.join(Route)}",
        )
        parser.add_argument("--refuse", action="store_true", help="refuse them all, which escalates the round")
        parser.add_argument(
            "--split",
            metavar="FINDING:REVIEWER[,...]",
            help="move these reviewers' observations (or sources, counted from 1) to a new finding",
        )
        parser.add_argument("--merge", nargs="+", metavar="FINDING", help="make these one finding")
        add_reason_option(parser)

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> None:
        reason, decides = options["reason"], options["accept"] or options["set"]
        # One at a time, so that a refusal of the second never follows a first that was written.
        if sum(map(bool, (decides, options["refuse"], options["split"], options["merge"]))) > 1:
            raise Refusal("bad_options", "Give one of --refuse, --split and --merge, or else --accept and --set.")
        amendments = dict(_amendment(text, reason) for text in options["set"])
        if options["split"]:
            key, _, chosen = options["split"].partition(":")
            split_finding(actor, round, key, _positions(round, key, chosen.split(",")), reason)
        elif options["merge"]:
            merge_findings(actor, round, options["merge"], reason)
        elif options["refuse"]:
            refuse_batch(actor, round, reason)
        elif decides or round.state != RoundState.TRIAGE:
            triage_batch(actor, round, amendments, note="" if amendments else reason)
        else:
            _ask(actor, round)


def _amendment(text: str, reason: str) -> tuple[str, Amendment]:
    key, _, rest = text.partition("=")
    route, _, own_reason = rest.partition(":")
    try:
        return key.strip(), Amendment(Route(route.strip().lower().replace("-", "_")), own_reason or reason)
    except ValueError:
        raise Refusal(
            "bad_options", f"--set {text}: write FINDING=DISPOSITION, with one of {', '.join(Route)}."
        ) from None


def _positions(round: Round, key: str, chosen: list[str]) -> list[int]:
    sources = next((f.sources for f in round_record(round).findings if f.id.lower() == key.lower()), [])
    return [at for at, source in enumerate(sources) if source.reviewer in chosen or str(at + 1) in chosen]


def _ask(actor: Actor, round: Round) -> None:
    version, record = batch_version(round), round_record(round)
    print_round(record)
    answer = ""
    while answer not in ("a", "c", "r", "q"):
        answer = _input("\n[a]ccept the proposals, [c]hange some, [r]efuse them all, or [q]uit? ").lower()[:1]
    if answer == "r":
        refuse_batch(actor, round, _input("Why? "), version=version)
    elif answer == "a":
        triage_batch(actor, round, version=version)
    elif answer == "c":
        print("For each: [f]eature, [t]icket, [i]nline fix, d[e]fer, [d]rop, or Enter to keep the proposal.")
        amendments = {f.id: one for f in record.findings if f.disposition is None and (one := _ask_about(f))}
        try:
            triage_batch(actor, round, amendments, version=version)
        except Refusal as refusal:
            edits = " ".join(
                f"--set {shlex.quote(f'{key}={one.route}:{one.reason}')}" for key, one in amendments.items()
            )
            raise Refusal(refusal.code, f"{refusal} Your edits were: {edits}") from None
    else:
        sys.exit(3)


def _ask_about(finding: FindingRecord) -> Amendment | None:
    print(inert(f"{finding.id}  {finding.severity}  {finding.title}  ({phrases.place(finding)})"))
    while (answer := _input(f"  [{finding.proposed}] ").lower()) and answer not in (*_KEYS, *Route):
        print("  Answer f, t, i, e or d.")
    route = answer and (_KEYS.get(answer) or Route(answer))
    if not route or route is finding.proposed:
        return None
    reason = _input("  Why? ")
    while finding.severity is Severity.BLOCKER and route is not Route.FEATURE and not reason:
        reason = _input("  Lowering a blocker needs a reason. Why? ")
    return Amendment(route, reason)


def _input(prompt: str) -> str:
    try:
        return input(prompt).strip()
    except EOFError:
        print(flush=True)  # ends the prompt's line
        raise Refusal("no_answer", "No answer came, so nothing was decided. Use --accept, --set or --refuse.") from None
