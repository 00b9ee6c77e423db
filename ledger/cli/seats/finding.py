"""Print a finding with its history, or set its owner, due date or link, or accept its risk."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_reason_option, add_repository_option
from ledger.cli.terminal.screen import Screen, print_json
from reviews.errors import Refusal
from reviews.rules.following.story import FindingStory
from reviews.rules.record import phrases
from reviews.rules.text import counted, listed

_SETTABLE = ("owner", "due", "link", "accept_until")


def add_finding_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("seat", metavar="SEAT", help="such as review/970")
    parser.add_argument("finding", metavar="FINDING", help="such as i1-F2")
    add_repository_option(parser)


def add_arguments(parser: ArgumentParser) -> None:
    add_finding_arguments(parser)
    parser.add_argument("--owner", metavar="NAME", help="an account, its email address, or a team; empty for nobody")
    parser.add_argument("--due", metavar="DATE", help="such as 2027-03-31; empty for the repository's due time")
    parser.add_argument("--link", metavar="URL", help="its address in your tracker")
    parser.add_argument("--accept-until", metavar="DATE", help="as a lead, accept its risk up to this day")
    add_reason_option(parser, "needed to accept a risk")
    parser.add_argument("--json", action="store_true", help="print it as JSON")


def run(options: Namespace) -> None:
    named = (options.repo, options.seat, options.finding)
    if given := {name: value for name in _SETTABLE if (value := getattr(options, name)) is not None}:
        backend.seats.follow_up(*named, given, options.reason)
    elif options.reason:
        raise Refusal("bad_options", "--reason goes with a change. To only say something, use `review-ledger note`.")
    document = backend.seats.finding(*named)
    if options.json:
        print_json(document)
    else:
        _print(FindingStory.model_validate(document))


def _print(story: FindingStory) -> None:
    late, accepted = f", {counted(story.days_late, 'day')} late" if story.days_late else "", story.acceptance
    facts = {
        "State": story.in_words,
        "Owner": story.owner and story.owner + ("" if story.owner_has_account else " (no account, so in no inbox)"),
        "Due": f"{story.due}{late}" if story.due else "",
        "Tracker": story.link,
        "Accepted by": f"{accepted.by}: {accepted.reason}" if accepted else "",
        "Also on": listed(story.also_on),
    }
    with Screen() as screen:
        screen.line((f"{story.seat} {story.id}  {story.severity}  {story.title}", "bold"))
        screen.line((phrases.place(story), "dim"))
        screen.paragraph(story.detail)
        screen.paragraph(phrases.known(story))
        screen.line()
        screen.table([label, value] for label, value in facts.items() if value)
        screen.heading("History")
        for one in story.history:
            screen.paragraph(one.what, bullet=f"{one.at.astimezone():%Y-%m-%d %H:%M}  ")
            screen.paragraph(one.note, 20, "dim")
