from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

import tomli_w

from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import known_checkout
from reviews.actions.opening import admission
from reviews.actions.opening.placement import existing_artifact, remembered_ticket
from reviews.actions.opening.request import Request, staffed_policy
from reviews.actions.pipeline import packets
from reviews.config import Config, home, load_config
from reviews.errors import Refusal
from reviews.forges.github.remote.addresses import is_address
from reviews.management.base import LedgerCommand
from reviews.management.changes import add_change_arguments, read_change
from reviews.management.publishing import read_pull_option
from reviews.models import Repository, Seat
from reviews.policies import load_policy, policy_files
from reviews.queries.lookup import ticket_text
from reviews.queries.seats.history import counting
from reviews.queries.seats.reading import continuation
from reviews.rules.changes.files import describe
from reviews.rules.deciding.roster import choose_roster, size_of
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.staffing import staff
from reviews.rules.record.opening import Roster
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import Role, Surface
from reviews.terminal.screen import Piece, Screen


class Command(LedgerCommand):
    help = "List, show and check policies, or explain which reviewers a change would get."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action")
        actions.add_parser("list", help="the default")
        actions.add_parser("show", help="print it as TOML, with all that it inherits").add_argument(
            "policy", metavar="NAME-OR-FILE"
        )
        check = actions.add_parser("check", help="say whether it is valid and has the reviewers that it needs")
        check.add_argument("policy", metavar="NAME-OR-FILE")
        check.add_argument("--model", metavar="M")
        explain = actions.add_parser("explain", help="say which tier and reviewers a change would get, and run nothing")
        add_change_arguments(explain)
        explain.add_argument("--ticket", type=int, metavar="N")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return bool(options["action"] == "explain")

    def handle(self, *args: str, **options: Any) -> None:
        config = load_config()
        match options["action"]:
            case "show":
                settings = load_policy(options["policy"]).model_dump(
                    mode="json", exclude={"extends"}, exclude_none=True
                )
                print(tomli_w.dumps(settings), end="")
            case "check":
                _check(load_policy(options["policy"]), options["model"], config)
            case "explain":
                _explain(options, config)
            case _:
                _list(config)


def _list(config: Config) -> None:
    with Screen() as screen:
        rows = ([name + " (default)" * (name == config.policy), _description(name)] for name in policy_files())
        screen.table(rows, indent=0)
        screen.line()
        screen.line((f"Save your own as {home() / 'policies' / 'NAME.toml'}.", "dim"))


def _check(policy: Policy, model: str | None, config: Config) -> None:
    staffed = staff(policy.model_copy(update={"model": model or policy.model}), default_model=config.model)
    if not staffed.with_role(Role.REVIEWER):
        how = "Give it `extends`, `lenses` or [[reviewers]]."
        raise Refusal("unstaffed", f"The policy '{policy.name}' has no reviewer. {how}")
    print(f"The policy '{policy.name}' is valid, with {counted(len(staffed.reviewers), 'reviewer')}.")
    if note := _replaced_lenses(staffed):
        print(note)


def _description(name: str) -> Piece:
    try:
        return load_policy(name).description
    except Refusal as refusal:
        return (f"Broken: {refusal}", "red")


def _replaced_lenses(staffed: Policy) -> str:
    """Whoever adds one linter to a policy seldom means it to review alone."""
    filled = {reviewer.lens for reviewer in staffed.with_role(Role.REVIEWER) if not reviewer.trial}
    if empty := [lens for lens in dict.fromkeys(staffed.lenses) if lens not in filled]:
        return (
            f"Its listed reviewers replace the lenses, so nobody has {listed(empty)}. "
            "To keep those, list reviewers for them, or name a `model` in the policy."
        )
    return ""


def _explain(options: dict[str, Any], config: Config) -> None:
    if is_address(options["path"]):
        read = read_pull_option(local_actor(), options)
        change, repository = read.change, read.link.repository
    else:
        change, checkout = read_change(options, config)
        repository = (checkout and known_checkout(checkout)) or Repository(name=checkout.name if checkout else "")
    change = replace(change, labels=[*change.labels, *options["label"]])
    surface = Surface(options["surface"])
    request = Request(policy=load_policy(options["policy"]) if options["policy"] else None, model=options["model"])
    unstaffed = ""
    try:
        policy = staffed_policy(repository, request, config)
    except Refusal as refusal:
        if refusal.code != "unstaffed":
            raise
        policy, unstaffed = (
            staffed_policy(repository, replace(request, model="openai:NAME"), config),
            refusal.with_usage,
        )
    diffs = admission.changed_files(change, config.limits)
    number = repository.pk and (options["ticket"] or remembered_ticket(repository, change, surface))
    seat = (
        Seat.objects.filter(ticket__repository=repository, ticket__number=number, surface=surface).first()
        if number
        else None
    )
    profile = packets.profile_of(
        policy, change, [describe(file, config.files) for file in diffs], [ticket_text(seat.ticket)] if seat else []
    )
    if artifact := seat and existing_artifact(seat, change):
        goes_on = continuation(
            artifact, counting(artifact.rounds.filter(state="closed")), policy, change, diffs, config
        )
        profile = profile.model_copy(update={"last_round": goes_on.last_round})
    lines, files = size_of(profile.files)
    with Screen() as screen:
        screen.line((f"Policy {policy.name}", "bold"), f" on {counted(lines, 'line')} in {counted(files, 'file')}")
        _print_roster(screen, policy, choose_roster(policy, profile))
        if note := _replaced_lenses(policy):
            screen.line()
            screen.paragraph(note, 0, "yellow")
        if unstaffed:
            screen.line()
            screen.paragraph(f"As things are, the round would be refused. {unstaffed}", 0, "yellow")


def _print_roster(screen: Screen, policy: Policy, roster: Roster) -> None:
    if roster.tier:
        screen.line(f"Tier {roster.tier}, risk {roster.risk}")
    for reason in roster.why:
        screen.paragraph(reason, bullet="- ")
    if roster.unreviewable:
        screen.line(("The round would escalate as un-reviewable, and no reviewer would run.", "yellow"))
        return
    when = dict.fromkeys(roster.reviewers, "reviews") | dict.fromkeys(roster.reserve, "joins if there is a concern")
    when |= dict.fromkeys(roster.simplifiers, "runs after the others, unless adherence finds a blocker")
    when |= {
        r.name: f"is the {r.role}"
        for r in policy.reviewers
        if r.role in (*policy.assessing_roles, Role.FIXER, Role.CHECK)
    }
    screen.heading("Reviewers")
    screen.table([name, policy.reviewer(name).model or policy.reviewer(name).kind, what] for name, what in when.items())
    if roster.skipped:
        screen.heading("Skipped")
        screen.table([skip.name, skip.reason] for skip in roster.skipped)
