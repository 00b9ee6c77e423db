"""Run one round on a change, and print its batch or verdict.

Exits 0 if approved, 1 if changes are requested, 2 on bad input or a refusal, 3 if a person is needed.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ledger.cli import backend
from ledger.cli.changes import add_change_arguments, names_pull_request, read_change
from ledger.cli.files import read_text_file
from ledger.cli.options import add_repository_option, ticket_option, whole_number
from ledger.cli.rounds import sending
from ledger.cli.rounds.printing import print_record
from reviews.backend.shapes import Document
from reviews.config import load_config, typed_path
from reviews.errors import Refusal
from reviews.policies import load_policy, policy_files
from reviews.reviewers.dispatch import read_reply
from reviews.rules.changes.criteria import read_criteria_file
from reviews.rules.deciding.grounds.review import CHECK_FAILED
from reviews.rules.record.record import RoundRecord
from reviews.rules.text import clean
from reviews.rules.vocabulary import Integrity, Outcome, RoundState, Stage, Surface, Vote
from reviews.sources.change import Change


def add_arguments(parser: ArgumentParser) -> None:
    add_change_arguments(parser)
    parser.add_argument(
        "--ticket", type=ticket_option, metavar="N", help="a number or a key such as PLAT-106 (default: the branch's)"
    )
    preview = parser.add_mutually_exclusive_group()
    preview.add_argument("--staged", action="store_true", help="preview the index, and spend no round")
    preview.add_argument("--dirty", action="store_true", help="preview the work tree, with its untracked files")
    parser.add_argument("--criteria", type=Path, metavar="FILE", help="acceptance criteria: a list, or a spec with one")
    parser.add_argument("--handback", type=Path, metavar="FILE", help="the author's account of the work, as a claim")
    parser.add_argument("--threshold", type=whole_number(1, 10), metavar="N", help="a scoring policy's, for this run")
    parser.add_argument(
        "--report", type=Path, action="append", default=[], metavar="FILE", help="add a finished report as a reviewer"
    )
    parser.add_argument("--accept", action="store_true", help="accept the proposed batch, also one that is waiting")
    parser.add_argument("--again", action="store_true", help="run a new round even if nothing has changed")
    parser.add_argument("--json", action="store_true", help="print the round record and nothing else")
    parser.add_argument("--confirm-ci", default="", metavar="REASON", help="let CI pass, where the policy allows that")
    parser.add_argument("--waive-size", default="", metavar="REASON", help="review a change of too many files")
    parser.add_argument("--author-family", default="", metavar="NAME", help="the model family that wrote the change")
    add_repository_option(parser)


def run(options: Namespace) -> int:
    if options.staged or options.dirty:
        from ledger.cli.rounds.preview import preview  # it loads the reviewers, which a client does without

        return preview(options, _asked(options))
    document = review(options)
    print_record(document, options.json)
    return exit_status(RoundRecord.model_validate(document))


def review(options: Namespace) -> Document:
    asked = _asked(options)
    document = (sending.review if backend.remote() else _review_here)(options, asked)
    record = RoundRecord.model_validate(document)
    for reason in record.reasons if record.integrity == Integrity.NOT_RUN else ():
        if reason.rule == CHECK_FAILED:
            failed = next(a for a in record.in_stage(Stage.CHECK) if not a.report or a.report.vote is not Vote.MERGE)
            how = f"review-ledger show {record.id} --raw '{failed.reviewer}'"
            raise Refusal(CHECK_FAILED, f"{reason.message} Its output: {how}")
    return document


def exit_status(record: RoundRecord) -> int:
    requested = record.state is RoundState.CLOSED and record.outcome is Outcome.CHANGES_REQUESTED
    return 0 if record.passes else 1 if requested else 3


def _review_here(options: Namespace, asked: dict[str, Any]) -> Document:
    change, repo = (options.path, options.repo) if names_pull_request(options) else _local_change(options)
    backend.connect("create")
    return backend.opening.review(repo, change, asked, options.label, options.author_family, accept=options.accept)


def _local_change(options: Namespace) -> tuple[Change, str]:
    """The change, and the name of its repository."""
    if options.repo and options.path == ".":
        options.path, options.repo = backend.repositories.folder_of(options.repo), None
    change, checkout = read_change(options)
    if options.repo and change.git is None:
        return change, options.repo
    backend.connect("create")
    return change, backend.repositories.register(checkout or Path(options.path).resolve().parent.name)


def _asked(options: Namespace) -> dict[str, Any]:
    spec = read_text_file(options.criteria) if options.criteria else ""
    criteria = read_criteria_file(spec) if options.criteria else None
    if options.criteria and not criteria:
        raise Refusal("no_criteria", f"{options.criteria} holds no acceptance criteria. Write them as a list.")
    reports = []
    for path in options.report:
        reply = read_reply(read_text_file(path, "report_bytes"), load_config().limits)
        reports.append(((reply.report and reply.report.reviewer) or clean(path.stem), reply))
    return {
        name: getattr(options, name) for name in ("ticket", "model", "agent", "again", "waive_size", "threshold")
    } | {
        "surface": Surface(options.surface),
        **_policy(options),
        "criteria": criteria,
        "spec": spec,
        "handback": read_text_file(options.handback) if options.handback else "",
        "reports": reports,
        "confirm_ci": clean(options.confirm_ci),
    }


def _policy(options: Namespace) -> dict[str, Any]:
    if not (named := options.policy) or (backend.remote() and not (options.staged or options.dirty)):
        return {"named_policy": named or ""}
    is_file = named not in policy_files() and typed_path(named).is_file()
    return {"policy": load_policy(named), "named_policy": str(typed_path(named).absolute()) if is_file else named}
