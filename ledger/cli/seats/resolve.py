"""Record what became of a finding. The next round audits it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger.cli import backend
from ledger.cli.changes import checkout_around
from ledger.cli.files import read_text_file
from ledger.cli.options import add_reason_option, add_repository_option
from ledger.cli.rounds.sending import send_commit
from ledger.cli.terminal.screen import say
from reviews.backend.shapes import Origin
from reviews.rules.vocabulary import ArtifactKind, ResolutionKind

_FOLLOWS = {
    "dismissed": "It is settled; `review --again` gives a new verdict.",
    "fixed": "That closes it.",
    "ticketed": "That is a claim: its ticket stays open until a person says so too.",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("seat", metavar="SEAT", help="such as review/970")
    parser.add_argument("finding", metavar="FINDING", help="such as i1-F2")
    parser.add_argument("resolution", type=str.lower, choices=list(map(str, ResolutionKind)))
    parser.add_argument(
        "--revision",
        default="",
        metavar="REF",
        help="a commit, or the file of a revised document or diff (default: the branch's head)",
    )
    add_reason_option(parser, "needed for withdrawn")
    add_repository_option(parser)


def run(options: Namespace) -> None:
    finding, kind = (options.repo, options.seat, options.finding), ResolutionKind(options.resolution)
    origin, addressed = backend.seats.origin(*finding), kind is ResolutionKind.ADDRESSED
    revision, text = _revision(options.repo, origin, options.revision) if addressed else (options.revision, None)
    revision, course = backend.seats.resolve(*finding, kind, revision=revision, reason=options.reason, text=text)
    at = f" at {revision[:10]}" if revision else ""
    follows = _FOLLOWS.get(course, "The next round audits that.")
    say(f"{origin.finding} is {kind}{at}. {follows}")
    if addressed and revision == origin.head:
        say("That is the revision that it was raised on. If the fix is not in it, resolve it again once it is.")


def _revision(repo: str | None, origin: Origin, named: str) -> tuple[str, str | None]:
    """A commit as this worktree names it, or the text of a file."""
    checkout = checkout_around(Path())
    checkout = checkout if checkout and (backend.remote() or str(checkout.git_dir) == origin.git_dir) else None
    if backend.remote() and checkout and origin.kind in (ArtifactKind.BRANCH, ArtifactKind.COMMIT):
        return send_commit(repo, checkout, named or (origin.name if origin.kind == ArtifactKind.BRANCH else "")), None
    if origin.kind in (ArtifactKind.DOCUMENT, ArtifactKind.DIFF):
        path = Path(named) if named else ((checkout and checkout.top) or Path()) / origin.name
        if path.is_file():
            return "", read_text_file(path)
    elif named or origin.kind == ArtifactKind.COMMIT:
        named = named or "HEAD"
        return (checkout and checkout.work.find_commit(named)) or named, None
    return named, None
