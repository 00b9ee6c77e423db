"""Check the set-up and every configured reviewer, and say how to mend what is wrong.

Exits 0 or 1.
"""

import shlex
from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.terminal.screen import Screen
from ledger.home import exposed_files
from reviews.reviewers.health import Health


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--policy", metavar="NAME-OR-FILE", help="check only this policy's reviewers")
    parser.add_argument("--model", metavar="M", help="check this model too")


def run(options: Namespace) -> int:
    # Looked at first, since opening the ledger closes these files to others.
    exposed = shlex.join(map(str, exposed_files()))
    backend.connect("go on")
    results = list(backend.health.check_all(options.policy, options.model))
    if exposed:
        remedy = "They are now closed, if they are yours. Replace any secret that others may have read."
        results.append(("privacy", Health(False, f"Other users could open {exposed}.", remedy)))
    with Screen() as screen:
        for name, health in results:
            screen.line(("✓ ", "green") if health.ok else ("✗ ", "red"), (name, "bold"), f": {health.message}")
            screen.paragraph(health.remedy, 4, "dim" if health.ok else "yellow")
    return 0 if all(health.ok for _, health in results) else 1
