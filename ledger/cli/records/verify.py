"""Check the ledger, or an exported JSON record offline."""

import os
from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.files import read_export, read_named
from ledger.cli.options import add_repository_option
from ledger.cli.terminal.screen import say
from reviews.errors import Refusal
from reviews.formats.proof import read_checkpoints
from reviews.rules.record.sealing import ChainMark, Problem
from reviews.rules.text import counted, listed

_LISTED = 100


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a JSON export, or - for standard input")
    parser.add_argument(
        "--checkpoint",
        action="append",
        default=[],
        metavar="FILE or TEXT",
        help="what `checkpoint` printed earlier, or a JSON export; may be repeated",
    )
    add_repository_option(parser, default="all")


def run(options: Namespace) -> int:
    if options.file is not None and (options.checkpoint or options.repo):
        hint = "To hold an export against the ledger, run `verify --checkpoint FILE`."
        raise Refusal("bad_options", f"--checkpoint and --repo are for the ledger, not for a file. {hint}")
    if options.file is None:
        problems, said = _ledger(options.repo, [mark for one in options.checkpoint for mark in _marks(one)])
    else:
        problems, said = _export(options.file)
    if problems:
        rest = [f"… and {len(problems) - _LISTED:,} more."] if len(problems) > _LISTED else []
        said = [*map(str, problems[:_LISTED]), *rest, f"Verification failed: {counted(len(problems), 'problem')}."]
    say(*said)
    return 1 if problems else 0


def _marks(given: str) -> list[ChainMark]:
    try:
        return read_checkpoints(given if ":" in given and not os.path.exists(given) else read_named(given))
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
        export = read_export(name)
    except Refusal as refusal:
        return [Problem(refusal.code, refusal.message)], []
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
