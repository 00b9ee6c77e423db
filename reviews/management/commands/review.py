import sys
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from reviews.access import Actor
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import add_repository, fit_name, register_checkout
from reviews.actions.decisions.triage import triage_batch
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import GivenReport, Request
from reviews.actions.opening.retry import worth_retrying
from reviews.config import Config, load_config
from reviews.errors import Refusal
from reviews.forges.github.incoming.reading import open_prepared, prepare
from reviews.forges.github.outgoing.delivery import deliver_touched
from reviews.forges.github.remote.addresses import is_address
from reviews.management.base import (
    LedgerCommand,
    add_repository_option,
    chosen_repository,
    exit_with_outcome,
    read_text_file,
    run_here,
    show,
)
from reviews.management.changes import add_change_arguments, read_change
from reviews.management.publishing import read_pull_option
from reviews.models import Repository, Round
from reviews.policies import load_policy
from reviews.queries.rounds.record import round_record
from reviews.reviewers.dispatch import read_reply
from reviews.rules.changes.criteria import read_criteria_file
from reviews.rules.deciding.verdict import CHECK_FAILED
from reviews.rules.text import clean
from reviews.rules.vocabulary import Integrity, RoundState, Surface
from reviews.sources.change import Change
from reviews.sources.checkout import Checkout

Asking = tuple[Repository, Callable[[], Round]]


class Command(LedgerCommand):
    help = (
        "Run one round on a change, and print its batch or verdict.\n"
        "Exits 0 if approved, 1 if changes are requested, 2 on bad input or a refusal, 3 if a person is needed."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_change_arguments(parser)
        parser.add_argument(
            "--ticket", type=int, metavar="N", help="created if need be (default: the one the branch first got)"
        )
        parser.add_argument("--criteria", type=Path, metavar="FILE", help="the ticket's acceptance criteria, as a list")
        parser.add_argument(
            "--report",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help="add a finished report as a reviewer",
        )
        parser.add_argument("--accept", action="store_true", help="accept the proposed batch, also one that is waiting")
        parser.add_argument("--again", action="store_true", help="run a new round even if nothing has changed")
        parser.add_argument("--json", action="store_true", help="print the round record and nothing else")
        parser.add_argument(
            "--confirm-ci", default="", metavar="REASON", help="let CI pass, where the policy allows that"
        )
        parser.add_argument("--waive-size", default="", metavar="REASON", help="review a change of too many files")
        parser.add_argument(
            "--author-family", default="", metavar="NAME", help="the model family that wrote the change"
        )
        add_repository_option(parser)

    def handle(self, *args: str, **options: Any) -> None:
        config = load_config()
        request = _request(options, config)
        actor = local_actor()
        asking = _on_pull_request if is_address(options["path"]) else _on_local_change
        repository, ask = asking(actor, options, config, request)
        resumed = set(repository.rounds.filter(state=RoundState.RUNNING).values_list("pk", flat=True))
        round = run_here(actor, ask)
        # A round that was left running has usually outlived its deadlines, and asking again is then a retry.
        if round.pk in resumed and worth_retrying(round):
            round = run_here(actor, ask)
        if options["accept"] and round.state == RoundState.TRIAGE:
            run_here(actor, lambda: _accepted(actor, round))
        for reason in round_record(round).reasons if round.integrity == Integrity.NOT_RUN else ():
            if reason.rule == CHECK_FAILED:
                raise Refusal(
                    CHECK_FAILED, f"{reason.message} Its output: review-ledger show {round.pk} --raw 'project check'"
                )
        exit_with_outcome(show(round, as_json=options["json"]))


def _accepted(actor: Actor, round: Round) -> Round:
    triage_batch(actor, round)
    return round


def _on_pull_request(actor: Actor, options: dict[str, Any], config: Config, request: Request) -> Asking:
    named = chosen_repository(actor, options["repo"]) if options["repo"] else None
    read = read_pull_option(actor, options, named)
    prepared = prepare(actor, replace(read, change=_as_told(read.change, options)), request)
    if not read.link.is_live:
        how = f"review-ledger github mode live --repo {read.link.repository.name}"
        print(f"Shadow mode: nothing is written to GitHub. To publish: {how}", file=sys.stderr)

    def ask() -> Round:
        round = open_prepared(actor, prepared)
        # An earlier green status must not stand while this round runs.
        deliver_touched(patience=0)
        return round

    return read.link.repository, ask


def _as_told(change: Change, options: dict[str, Any]) -> Change:
    family = options["author_family"] or change.author_family
    return replace(change, labels=[*change.labels, *options["label"]], author_family=family)


def _on_local_change(actor: Actor, options: dict[str, Any], config: Config, request: Request) -> Asking:
    if options["repo"] and options["path"] == ".":
        options = options | {"path": _folder_of(chosen_repository(local_actor(), options["repo"])), "repo": None}
    change, checkout = read_change(options, config)
    repository = _repository(actor, options, change, checkout)
    return repository, lambda: open_round(actor, repository, _as_told(change, options), request)


def _folder_of(repository: Repository) -> str:
    if not repository.git_dir:
        raise Refusal("no_checkout", f"{repository.name} has no folder. Name a diff or a document to review.")
    return repository.git_dir.removesuffix("/.git")


def _repository(actor: Actor, options: dict[str, Any], change: Change, checkout: Checkout | None) -> Repository:
    if options["repo"] and change.git is None:
        return chosen_repository(actor, options["repo"])
    if checkout:
        return register_checkout(actor, checkout)
    name = fit_name(Path(options["path"]).resolve().parent.name)
    return Repository.objects.filter(name=name).first() or add_repository(actor, name)


def _request(options: dict[str, Any], config: Config) -> Request:
    criteria = None
    if path := options["criteria"]:
        criteria = read_criteria_file(read_text_file(path, config.limits.diff_bytes, "diff_bytes"))
        if not criteria:
            raise Refusal("no_criteria", f"{path} holds no acceptance criteria. Write them as a list.")
    reports = []
    for path in options["report"]:
        reply = read_reply(read_text_file(path, config.limits.report_bytes, "report_bytes"), config.limits)
        reports.append(GivenReport((reply.report and reply.report.reviewer) or clean(path.stem), reply))
    return Request(
        ticket=options["ticket"],
        surface=Surface(options["surface"]),
        policy=load_policy(options["policy"]) if options["policy"] else None,
        model=options["model"],
        criteria=criteria,
        reports=reports,
        again=options["again"],
        confirm_ci=clean(options["confirm_ci"]),
        waive_size=options["waive_size"],
    )
