"""Build a sample with real faults in a data folder of its own, and review it."""

import os
import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.terminal.screen import say
from ledger.home import data_folder
from reviews.config import home
from reviews.errors import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--serve", action="store_true", help="then serve its pages")
    parser.add_argument("--port", default="8000", metavar="N", help="with --serve")
    parser.add_argument("--fresh", action="store_true", help="throw away an earlier sample and build it again")


def run(options: Namespace) -> None:
    folder = home() / "demo"
    started, finished = folder / ".sample", folder / ".finished"
    if folder.exists() and not started.exists():
        raise Refusal("not_a_sample", f"{folder} exists and is not the sample, so it is left alone. Move it away.")
    if folder.exists() and (options.fresh or not finished.exists()):
        shutil.rmtree(folder)
    os.environ["REVIEW_LEDGER_HOME"] = str(folder)
    os.environ.pop("DATABASE_URL", None)
    if not finished.exists():
        data_folder()
        started.touch()
        backend.connect("create")
        for line in backend.sample.build(folder / "shop"):
            say(line)
        finished.touch()
    say(f"The sample is in {folder}.")
    if options.serve:
        os.execv(sys.executable, [sys.executable, "-m", "ledger", "serve", "--port", options.port])
    print("See its pages with `review-ledger demo --serve`, or use any command on it after:")
    print(f"  export REVIEW_LEDGER_HOME={shlex.quote(str(folder))}")
