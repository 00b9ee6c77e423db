import os
import shlex
import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import django

from reviews.config import home
from reviews.errors import Refusal
from reviews.management.parsing import PlainCommand


class Command(PlainCommand):
    """Chooses its data folder before Django is set up, so it imports the rest late."""

    help = "Build a sample with real faults in a data folder of its own, and review it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--serve", action="store_true", help="then serve its pages")
        parser.add_argument("--port", default="8000", metavar="N", help="with --serve")
        parser.add_argument("--fresh", action="store_true", help="throw away an earlier sample and build it again")

    def handle(self, *args: str, **options: Any) -> None:
        folder = home() / "demo"
        started, finished = folder / ".sample", folder / ".finished"
        if folder.exists() and not started.exists():
            raise Refusal("not_a_sample", f"{folder} exists and is not the sample, so it is left alone. Move it away.")
        if folder.exists() and (options["fresh"] or not finished.exists()):
            shutil.rmtree(folder)
        os.environ["REVIEW_LEDGER_HOME"] = str(folder)
        os.environ.pop("DATABASE_URL", None)
        if not finished.exists():
            _build(started)
            finished.touch()
        print(f"The sample is in {folder}.", flush=True)
        if options["serve"]:
            os.execv(sys.executable, [sys.executable, "-m", "ledger", "serve", "--port", options["port"]])
        print("See its pages with `review-ledger demo --serve`, or use any command on it after:")
        print(f"  export REVIEW_LEDGER_HOME={shlex.quote(str(folder))}")


def _build(marker: Path) -> None:
    from ledger.database import prepare_database
    from ledger.home import data_folder

    data_folder()
    marker.touch()
    django.setup()
    prepare_database()

    from reviews.actions.admin.local_user import local_actor
    from reviews.rules.text import counted
    from reviews.sample.history import make_history
    from reviews.sample.story import review_the_shop

    past = make_history(local_actor())
    print(f"{past.name}: {counted(past.rounds.count(), 'made-up round')}, to fill the reports", flush=True)
    for round in review_the_shop(local_actor(), marker.parent / "shop"):
        result = round.outcome.replace("_", " ") or "waiting for triage"
        findings = counted(round.appearances.count(), "finding")
        print(f"{round.generation.key}, round {round.number}: {round.title}: {findings}, {result}", flush=True)
