"""Check the ledger, or offline an exported record, a signed verdict or an audit pack."""

import os
from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.files import read_named
from ledger.cli.options import add_repository_option
from ledger.cli.records.signatures import add_signature_options, asks_for_signature, check_signed
from ledger.cli.terminal.screen import say
from reviews.errors import Refusal
from reviews.formats.proof import Export, read_checkpoints
from reviews.formats.signed.archives import is_archive
from reviews.formats.signed.envelopes import is_envelope
from reviews.formats.signed.keys import read_public_keys
from reviews.rules.record.sealing import ChainMark, Problem
from reviews.rules.text import counted, listed

_LISTED = 100


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a JSON export or a signed file, or - for standard input"
    )
    parser.add_argument(
        "--checkpoint",
        action="append",
        default=[],
        metavar="FILE or TEXT",
        help="what `checkpoint` printed earlier, or a JSON export; may be repeated",
    )
    add_repository_option(parser, default="all")
    add_signature_options(parser)


def run(options: Namespace) -> int:
    if asks_for_signature(options):
        problems, said = check_signed(options)
    elif options.file is not None and (options.checkpoint or options.repo):
        hint = "To hold an export against the ledger, run `verify --checkpoint FILE`."
        raise Refusal("bad_options", f"--checkpoint and --repo are for the ledger, not for a file. {hint}")
    elif options.file is None:
        problems, said = _ledger(options.repo, [mark for one in options.checkpoint for mark in _marks(one)])
    else:
        problems, said = _export(options.file)
    if problems:
        rest = [f"… and {len(problems) - _LISTED:,} more."] if len(problems) > _LISTED else []
        said = [*map(str, problems[:_LISTED]), *rest, f"Verification failed: {counted(len(problems), 'problem')}."]
    say(*said)
    return 1 if problems else 0


def _marks(given: str) -> list[ChainMark]:
    keys = [key for pem in backend.records.public_keys() for key in read_public_keys(pem)]
    try:
        return read_checkpoints(given if ":" in given and not os.path.exists(given) else read_named(given), keys)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"--checkpoint {given}: {refusal}") from None


def _ledger(named: str | None, marks: list[ChainMark]) -> tuple[list[Problem], list[str]]:
    result = backend.records.verify(named, marks)
    marks, chains = result.held_against, counted(len(result.ends), "repository", "repositories")
    entries, rows = counted(result.entries, "entry", "entries"), counted(result.rows, "row")
    said = [f"The ledger verifies: {entries} and {rows} in {chains}."]
    if marks:
        said.append(f"It agrees with {counted(len(marks), 'checkpoint')}.")
    if bare := sorted({end.repository for end in result.ends} - {mark.repository for mark in marks}):
        said.append(
            f"No checkpoint was given for {listed(bare)}, and without one whoever owns the database can rewrite it."
        )
        said.append("Keep what `review-ledger checkpoint` prints somewhere else, and give it to --checkpoint.")
    return result.problems, said


def _export(name: str) -> tuple[list[Problem], list[str]]:
    try:
        text = read_named(name)
    except Refusal as refusal:
        return [Problem(refusal.code, refusal.message)], []
    if is_envelope(text) or is_archive(text[:4].encode()):
        return [Problem("key_needed", f"{name} is no JSON export. If the ledger signed it, add --key PEM.")], []
    try:
        export = Export(text)
    except Refusal as refusal:
        return [Problem(refusal.code, f"{name}: {refusal}")], []
    what = counted(len(export.records), "round") if export.holds_rounds else f"round {export.records[0].id}"
    said = [f"The export verifies: {what}."]
    if unsealed := [str(record.id) for record in export.records if not record.checkpoint]:
        said.append(
            f"Not sealed yet: round {listed(unsealed)}. It is as it was exported, but no journal entry vouches for it."
        )
    if marks := export.checkpoints():
        said.append(f"Sealed at {max(marks, key=lambda mark: mark.sequence)}.")
        said.append(f"`review-ledger verify --checkpoint {name}` shows whether the ledger holds the same seal.")
    return export.problems(), said
