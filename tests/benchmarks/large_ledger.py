"""Pages and API lists with 1,000,000 findings in the ledger, against 10,000.

    python -m tests.benchmarks.large_ledger [SETUP] [--findings N] [--keep FOLDER]

Two servers are asked in turns, and each figure is the median of 11. The pages are an administrator's, and the lists
those of a bot with a role in one of the three repositories.
"""

import argparse
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.figures import state
from tests.benchmarks.history import DIFF, REPOSITORIES
from tests.hosts import Host, temporary_site, write_policy
from tests.serving import Server

SMALL, TURNS, RUNNING = 10_000, 11, 20
PAGES = [
    *("/", "/rounds/", "/rounds/?outcome=escalated", "/rounds/{round}/", "/repositories/{repository}/"),
    *("/repositories/{repository}/tickets/{ticket}/", "/findings/", "/findings/?severity=blocker"),
    *("/findings/?repository={repository}", "/findings/5/", "/findings/deferred/"),
]
LISTS = [
    *("rounds/", "rounds/?state=running", "rounds/?ticket={ticket}", "findings/", "findings/?severity=blocker"),
    *("deferred/", "assignments/?state=open", "work-items/", "events/"),
    *("repositories/{repository}/tickets/", "repositories/{repository}/seats/"),
]


class Ledger:
    def __init__(self, stack, host, findings):
        if not (host.home / "seeded").exists():
            seed = [sys.executable, "-m", "tests.benchmarks.history", str(findings), "--no-journal"]
            subprocess.run(seed, env=host.env, check=True)
            (host.home / "seeded").touch()
        self.token = host("token", "create", "bot", "--repo", REPOSITORIES[0]).stdout.strip()
        self.server = server = stack.enter_context(Server(host, "--workers", 0))
        self.cookies = server.sign_in().cookies
        write_policy(host, "bots", {"name": "bot", "remote": "bot"})
        for ticket in range(10**8, 10**8 + RUNNING):
            asked = {"repository": REPOSITORIES[0], "ticket": ticket, "policy": "bots", "diff": DIFF}
            server.request("POST", "/api/v1/rounds/", self.token, json=asked).raise_for_status()
        # The histories begin alike, so this round is the same in both.
        first = server.get("/api/v1/rounds/?cursor=100", self.token).json()["results"][0]
        self.names = {"round": first["id"], "ticket": first["ticket"], "repository": first["repository"]}

    def seconds_for(self, path):
        who = {"token": self.token} if path.startswith("/api/") else {"cookies": self.cookies}
        start = time.monotonic()
        answer = self.server.get(path.format(**self.names), allow_redirects=False, **who)
        assert answer.status_code == 200, f"{path}: {answer.status_code} {answer.text[:300]}"
        return time.monotonic() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", nargs="?", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--findings", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="seed SQLite ledgers here once, and use them again")
    options = parser.parse_args()
    with ExitStack() as stack:
        ledgers = []
        for size in (SMALL, options.findings):
            kept = options.keep and Host(options.keep.absolute() / str(size))
            ledgers.append(Ledger(stack, kept or stack.enter_context(temporary_site(options.setup)).host(), size))
        for path in [*PAGES, *(f"/api/v1/{one}" for one in LISTS)]:
            turns = [[ledger.seconds_for(path) for ledger in ledgers] for _ in range(TURNS)]
            small, large = map(statistics.median, zip(*turns, strict=True))
            state(path, large / small, 1.5, f"{large * 1000:.0f} ms against {small * 1000:.0f} ms")


if __name__ == "__main__":
    main()
