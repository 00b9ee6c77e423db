"""List, add, test and remove outgoing webhooks."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.options import add_repository_option
from ledger.cli.terminal.screen import note, print_table, say
from reviews.errors import Refusal
from reviews.rules.text import counted
from reviews.rules.vocabulary import EventKind


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action")
    actions.add_parser("list", help="the default")
    add = actions.add_parser("add", help="add one, and print the secret that it is signed with")
    add.add_argument("url", metavar="URL")
    add.add_argument("--slack", action="store_true", help="send Slack messages")
    add_repository_option(add, default="all")
    add.add_argument("--event", action="append", choices=list(map(str, EventKind)), help="may be repeated")
    helps = {"test": "send it a test", "resend": "try all that it has not taken", "remove": "remove it"}
    for name, help in helps.items():
        actions.add_parser(name, help=help).add_argument("id", type=int, metavar="ID")
    actions.add_parser("deliver", help="send the webhooks and email that are due, where no server is running")


def run(options: Namespace) -> None:
    backend.connect("create" if options.action == "add" else "refuse")
    hooks = backend.webhooks
    match options.action:
        case "add":
            id, secret = hooks.add(options.url, options.repo, options.event, slack=options.slack)
            print(secret)
            note(f"Webhook {id} is signed with that secret, which is not shown again.")
        case "test":
            if fault := hooks.send_test(options.id):
                raise Refusal("not_delivered", f"The test did not arrive. {fault}")
            say("The test has arrived.")
        case "resend":
            say(f"Trying {counted(hooks.send_again(options.id), 'event')} again.")
        case "remove":
            hooks.remove(options.id)
            say("The webhook is removed.")
        case "deliver":
            say(f"{counted(hooks.deliver(), 'delivery', 'deliveries')} still to be tried.")
        case _:
            print_table(hooks.rows(), "There are no webhooks. `review-ledger webhook add URL` adds one.")
