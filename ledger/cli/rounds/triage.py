"""Accept, amend or refuse a waiting batch, by options or by asking."""

import shlex
from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_reason_option, add_round_arguments
from ledger.cli.rounds.printing import print_record
from ledger.cli.terminal.round import print_round
from ledger.cli.terminal.screen import note, say
from reviews.backend.shapes import Document
from reviews.errors import Refusal
from reviews.rules import labels
from reviews.rules.record import phrases
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.vocabulary import RoundState, Route

# The same keys as on the triage page.
_KEYS = {"f": Route.FEATURE, "t": Route.TICKET, "i": Route.INLINE_FIX, "e": Route.DEFER, "d": Route.DROP}


def add_arguments(parser: ArgumentParser) -> None:
    add_round_arguments(parser)
    parser.add_argument("--accept", action="store_true", help="accept the proposals, but for those named with --set")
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


def run(options: Namespace) -> int:
    id, reason, decides = options.round, options.reason, options.accept or options.set
    # One at a time, so that a refusal of the second never follows a first that was written.
    if sum(map(bool, (decides, options.refuse, options.split, options.merge))) > 1:
        raise Refusal("bad_options", "Give one of --refuse, --split and --merge, or else --accept and --set.")
    changes = dict(_amendment(text, reason) for text in options.set)
    if options.split:
        key, _, chosen = options.split.partition(":")
        record = backend.rounds.split(id, key, chosen.split(","), reason)
    elif options.merge:
        record = backend.rounds.merge(id, options.merge, reason)
    elif options.refuse:
        record = backend.rounds.refuse(id, reason)
    elif decides or backend.rounds.record(id)["state"] != RoundState.TRIAGE:
        record = backend.rounds.decide(id, changes, "" if changes else reason)
    elif not (record := _ask(id)):
        return 3
    print_record(record, options.json)
    _offer_ignores(id)
    return 0


def _offer_ignores(id: int) -> None:
    for rule, drops, lines in backend.seats.ignore_offers(id):
        note(f"\nPeople dropped {rule} {drops} times here. To ignore it, add this to .review-ledger.toml:\n\n{lines}")


def _amendment(text: str, reason: str) -> tuple[str, tuple[Route, str]]:
    key, _, rest = text.partition("=")
    route, _, own_reason = rest.partition(":")
    if (route := route.strip().lower().replace("-", "_")) not in list(Route):
        raise Refusal("bad_options", f"--set {text}: write FINDING=DISPOSITION, with one of {', '.join(Route)}.")
    return key.strip(), (Route(route), own_reason or reason)


def _ask(id: int) -> Document:
    """Empty if they quit."""
    version, record = backend.rounds.batch_version(id), RoundRecord.model_validate(backend.rounds.record(id))
    print_round(record)
    answer = ""
    while answer not in ("a", "c", "r", "q"):
        answer = _input("\n[a]ccept the proposals, [c]hange some, [r]efuse them all, or [q]uit? ").lower()[:1]
    if answer == "r":
        return backend.rounds.refuse(id, _input("Why? "), version)
    if answer != "c":
        return backend.rounds.decide(id, {}, version=version) if answer == "a" else {}
    print("For each: must [f]ix, follow-up [t]icket, small f[i]x, d[e]fer, [d]rop, or Enter to keep the proposal.")
    changes = {f.id: one for f in record.findings if f.disposition is None and (one := _ask_about(f))}
    try:
        return backend.rounds.decide(id, changes, version=version)
    except Refusal as refusal:
        edits = " ".join(f"--set {shlex.quote(f'{key}={route}:{why}')}" for key, (route, why) in changes.items())
        raise Refusal(refusal.code, f"{refusal} Your edits were: {edits}") from None


def _ask_about(finding: FindingRecord) -> tuple[Route, str] | None:
    say(f"{finding.id}  {finding.severity}  {finding.title}  ({phrases.place(finding)})")
    if finding.known:
        say(f"  {phrases.known(finding)}")
    while (answer := _input(f"  [{labels.ROUTES[finding.proposed or Route.FEATURE]}] ").lower()) and answer not in (
        *_KEYS,
        *Route,
    ):
        print("  Answer f, t, i, e or d.")
    route = answer and (_KEYS.get(answer) or Route(answer))
    if not route or route is finding.proposed:
        return None
    reason = _input("  Why? ")
    while finding.severity.serious and route is not Route.FEATURE and not reason:
        reason = _input(f"  Lowering a {finding.severity} needs a reason. Why? ")
    return route, reason


def _input(prompt: str) -> str:
    try:
        return input(prompt).strip()
    except EOFError:
        print(flush=True)  # ends the prompt's line
        raise Refusal("no_answer", "No answer came, so nothing was decided. Use --accept, --set or --refuse.") from None
