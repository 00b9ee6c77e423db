import sys
from argparse import ArgumentParser
from typing import Any

from django.db.models import Count, Q

from reviews.actions.admin import webhooks
from reviews.actions.admin.local_user import local_actor
from reviews.actions.notices.outbox import deliver_due
from reviews.errors import Refusal
from reviews.management.base import LedgerCommand, add_repository_option, chosen_repository
from reviews.models import Delivery, Webhook
from reviews.rules.text import counted
from reviews.rules.vocabulary import EventKind
from reviews.terminal.screen import Screen


class Command(LedgerCommand):
    help = "List, add, test and remove outgoing webhooks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action")
        actions.add_parser("list", help="the default")
        add = actions.add_parser("add", help="add one, and print the secret that it is signed with")
        add.add_argument("url", metavar="URL")
        add.add_argument("--slack", action="store_true", help="send Slack messages")
        add_repository_option(add, default="all")
        add.add_argument("--event", action="append", choices=list(map(str, EventKind)), help="may be repeated")
        for name, help in {
            "test": "send it a test",
            "resend": "try all that it has not taken",
            "remove": "remove it",
        }.items():
            actions.add_parser(name, help=help).add_argument("id", type=int, metavar="ID")
        actions.add_parser("deliver", help="send the webhooks and email that are due, where no server is running")

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        match options["action"]:
            case "add":
                added = webhooks.add_webhook(
                    actor,
                    options["url"],
                    form=Webhook.Form.SLACK if options["slack"] else Webhook.Form.JSON,
                    repository=chosen_repository(actor, options["repo"]) if options["repo"] else None,
                    kinds=options["event"] or webhooks.USUAL_KINDS,
                )
                print(added.secret)
                print(f"Webhook {added.pk} is signed with that secret, which is not shown again.", file=sys.stderr)
            case "test":
                if fault := webhooks.send_test(actor, options["id"]).fault:
                    raise Refusal("not_delivered", f"The test did not arrive. {fault}")
                print("The test has arrived.")
            case "resend":
                print(f"Trying {counted(webhooks.send_again(actor, options['id']), 'event')} again.")
            case "remove":
                webhooks.remove_webhook(actor, options["id"])
                print("The webhook is removed.")
            case "deliver":
                deliver_due()
                left = Delivery.objects.filter(state=Delivery.State.PENDING).count()
                print(f"{counted(left, 'delivery', 'deliveries')} still to be tried.")
            case _:
                unsent = Count("deliveries", filter=~Q(deliveries__state=Delivery.State.SENT))
                _print(list(webhooks.webhooks(actor).annotate(unsent=unsent)))


def _print(found: list[Any]) -> None:
    with Screen() as screen:
        if not found:
            screen.line("There are no webhooks. `review-ledger webhook add URL` adds one.")
        rows = (
            [str(w.pk), w.host, w.form, str(w.repository or "all"), f"{w.unsent} unsent", ", ".join(w.kinds)]
            for w in found
        )
        screen.table(rows, indent=0)
