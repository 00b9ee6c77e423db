from argparse import ArgumentParser
from typing import Any

from django.db import connection

from ledger.serving.supervisor import Supervisor
from reviews.management.base import LedgerCommand
from reviews.management.service import Service, add_workers_option
from reviews.workers.chores import CHORES


class Command(LedgerCommand):
    help = "Run workers without the pages and the API."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_workers_option(parser, least=1)

    def handle(self, *args: str, **options: Any) -> None:
        service = Service()
        connection.close()
        with Supervisor(options["workers"], CHORES) as supervisor:
            if service.wait(until=supervisor.is_ready):
                print(f"Ready for {options['workers']} rounds at once. Ctrl-C stops.", flush=True)
                service.wait()
