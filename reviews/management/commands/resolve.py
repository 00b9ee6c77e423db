from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.config import load_config
from reviews.management.base import (
    LedgerCommand,
    add_reason_option,
    add_repository_option,
    chosen_repository,
    read_text_file,
)
from reviews.management.changes import checkout_around
from reviews.models import Artifact, Repository
from reviews.queries.lookup import find_finding, find_seat
from reviews.rules.vocabulary import ArtifactKind, ResolutionKind
from reviews.sources.checkout import Checkout


class Command(LedgerCommand):
    help = "Record what became of a finding. The next round audits it."

    def add_arguments(self, parser: ArgumentParser) -> None:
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

    def handle(self, *args: str, **options: Any) -> None:
        actor, kind = local_actor(), ResolutionKind(options["resolution"])
        repository = chosen_repository(actor, options["repo"])
        finding = find_finding(find_seat(repository, options["seat"]), options["finding"])
        revision, text = (
            _revision(repository, finding.round.artifact, options["revision"])
            if kind is ResolutionKind.ADDRESSED
            else (options["revision"], None)
        )
        resolution = resolve_finding(actor, finding, kind, revision=revision, reason=options["reason"], text=text)
        at = f" at {resolution.revision[:10]}" if resolution.revision else ""
        follows = (
            "It is settled; `review --again` gives a new verdict."
            if kind is ResolutionKind.WITHDRAWN
            else "The next round audits that."
        )
        print(f"{finding.key} is {kind}{at}. {follows}")
        if kind is ResolutionKind.ADDRESSED and resolution.revision == finding.round.revision.head:
            print("That is the revision that it was raised on. If the fix is not in it, resolve it again once it is.")


def _revision(repository: Repository, artifact: Artifact, named: str) -> tuple[str, str | None]:
    """A commit as this worktree names it, or the text of a file."""
    checkout = _current_checkout(repository)
    if artifact.kind in (ArtifactKind.DOCUMENT, ArtifactKind.DIFF):
        path = Path(named) if named else ((checkout and checkout.top) or Path()) / artifact.name
        if path.is_file():
            return "", read_text_file(path, load_config().limits.diff_bytes, "diff_bytes")
    elif named or artifact.kind == ArtifactKind.COMMIT:
        named = named or "HEAD"
        return (checkout and checkout.work.find_commit(named)) or named, None
    return named, None


def _current_checkout(repository: Repository) -> Checkout | None:
    checkout = checkout_around(Path())
    return checkout if checkout and str(checkout.git_dir) == repository.git_dir else None
