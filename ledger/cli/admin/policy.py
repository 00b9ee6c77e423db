"""List, show and check policies, or explain which reviewers a change would get."""

from argparse import ArgumentParser, Namespace

import tomli_w

from ledger.cli import backend
from ledger.cli.changes import add_change_arguments, names_pull_request, read_change
from ledger.cli.terminal.screen import Piece, Screen, say, write_out
from reviews.config import Config, home, load_config
from reviews.errors import Refusal
from reviews.policies import load_policy, policy_files
from reviews.rules.deciding.roster import choose_roster, size_of
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.staffing import staff
from reviews.rules.record.opening import Roster
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import Role, Surface


def add_arguments(parser: ArgumentParser) -> None:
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


def run(options: Namespace) -> None:
    config = load_config()
    match options.action:
        case "show":
            settings = load_policy(options.policy).model_dump(mode="json", exclude={"extends"}, exclude_none=True)
            write_out([tomli_w.dumps(settings)])
        case "check":
            _check(load_policy(options.policy), options.model, config)
        case "explain":
            _explain(options)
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
    say(f"The policy '{policy.name}' is valid, with {counted(len(staffed.reviewers), 'reviewer')}.")
    if warning := _replaced_lenses(staffed):
        say(warning)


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


def _explain(options: Namespace) -> None:
    change, checkout = (options.path, None) if names_pull_request(options) else read_change(options)
    asked = {
        "ticket": options.ticket,
        "surface": Surface(options.surface),
        "model": options.model,
        "agent": options.agent,
    }
    asked["policy"] = load_policy(options.policy) if options.policy else None
    backend.connect("create" if isinstance(change, str) else "go on")
    policy, profile, unstaffed = backend.opening.explain(checkout, change, asked, options.label)
    lines, files = size_of(profile.files)
    with Screen() as screen:
        screen.line((f"Policy {policy.name}", "bold"), f" on {counted(lines, 'line')} in {counted(files, 'file')}")
        _print_roster(screen, policy, choose_roster(policy, profile))
        refused = unstaffed and f"As things are, the round would be refused. {unstaffed}"
        for warning in filter(None, [_replaced_lenses(policy), refused]):
            screen.line()
            screen.paragraph(warning, 0, "yellow")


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
