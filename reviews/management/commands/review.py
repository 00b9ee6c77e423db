from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from reviews.access import Actor
from reviews.actions.local_user import local_actor
from reviews.actions.opening import open_round
from reviews.actions.repositories import add_repository, fit_name, register_checkout
from reviews.actions.request import GivenReport, Request
from reviews.actions.retry import worth_retrying
from reviews.actions.triage import triage_batch
from reviews.config import Config, load_config
from reviews.errors import Refusal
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
from reviews.models import Repository, Round
from reviews.policies import load_policy
from reviews.queries.record import round_record
from reviews.reviewers.dispatch import read_reply
from reviews.rules.criteria import read_criteria_file
from reviews.rules.text import clean
from reviews.rules.verdict import CHECK_FAILED
from reviews.rules.vocabulary import Integrity, RoundState, Surface
from reviews.sources.change import Change
from reviews.sources.checkout import Checkout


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
        actor, repository, change = _subject(options, config)
        change = replace(
            change,
            labels=[*change.labels, *options["label"]],
            author_family=options["author_family"] or change.author_family,
        )
        resumed = set(repository.rounds.filter(state=RoundState.RUNNING).values_list("pk", flat=True))
        round = run_here(actor, lambda: open_round(actor, repository, change, request))
        # A round that was left running has usually outlived its deadlines, and asking again is then a retry.
        if round.pk in resumed and worth_retrying(round):
            round = run_here(actor, lambda: open_round(actor, repository, change, request))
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


def _subject(options: dict[str, Any], config: Config) -> tuple[Actor, Repository, Change]:
    if options["repo"] and options["path"] == ".":
        options = options | {"path": _folder_of(chosen_repository(local_actor(), options["repo"])), "repo": None}
    change, checkout = read_change(options, config)
    actor = local_actor()
    return actor, _repository(actor, options, change, checkout), change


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
