from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from ledger.probes import READINESS
from ledger.serving.server import WebServer, answer_to, listen
from ledger.serving.supervisor import Supervisor
from reviews.actions.admin.local_user import local_user
from reviews.config import load_config
from reviews.management.base import LedgerCommand
from reviews.management.service import Service, add_workers_option, whole_number
from reviews.web.sign_in import one_time_link_path
from reviews.workers.chores import CHORES


class Command(LedgerCommand):
    help = "Serve the pages and the API, and run workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", metavar="H", help="where to listen (default: 127.0.0.1)")
        parser.add_argument(
            "--port", type=whole_number(0, 65535), default=8000, metavar="N", help="0 for any free one (default: 8000)"
        )
        add_workers_option(parser, least=0)
        parser.add_argument(
            "--threads",
            type=whole_number(1, 1000),
            default=8,
            metavar="N",
            help="requests worked on at once; one that waits for a round does not count (default: 8)",
        )

    def handle(self, *args: str, **options: Any) -> None:
        service = Service()
        with ExitStack() as stack:
            listener = listen(options["host"], options["port"])
            address = answer_to(options["host"], listener)
            if options["workers"]:
                READINESS["workers"] = stack.enter_context(Supervisor(options["workers"], CHORES)).is_ready
            stack.enter_context(WebServer(listener, options["threads"]))
            link = _sign_in_path()
            connection.close()
            if service.wait(until=READINESS.get("workers", lambda: True)):
                lines = [f"Review Ledger is at {address}/ (Ctrl-C stops it)"]
                lines += [f"Sign in once with {load_config().public_url or address}{link}"] if link else []
                print("\n".join(lines), flush=True)
                service.wait()


def _sign_in_path() -> str:
    if any(user.has_usable_password() for user in User.objects.filter(is_superuser=True, is_active=True)):
        return ""
    return one_time_link_path(local_user())
