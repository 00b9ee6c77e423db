"""32 bots writing at once for a minute: each opens a round, reports a finding in it and reads the verdict.

    python -m tests.benchmarks.many_bots [SETUP...]

All write to one repository, and so to one chain, through one `serve` with its defaults.
"""

import itertools
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.figures import state
from tests.faults.traffic import DIFF
from tests.hosts import temporary_site, usable, write_policy
from tests.serving import Server

BOTS, SECONDS = 32, 60
_MAKE_TOKENS = f"""
from tests.benchmarks.history import set_up
set_up()
from reviews.access import LEDGER
from reviews.actions.admin.repositories import add_repository
from reviews.actions.admin.tokens import Scope, create_bot_token
from reviews.actions.admin.local_user import local_actor
scope = Scope(add_repository(LEDGER, "shop"))
print(*(create_bot_token(local_actor(), f"bot{{n}}", scope) for n in range({BOTS})))
"""


def measure(setup):
    with temporary_site(setup, fsync=True) as site:
        host, tickets, errors, written = site.host(), itertools.count(1), [], {}
        made = subprocess.check_output([sys.executable, "-c", _MAKE_TOKENS], env=host.env, cwd=host.home, text=True)
        tokens = {f"bot{n}": token for n, token in enumerate(made.split())}
        for bot in tokens:
            write_policy(host, bot, {"name": bot, "remote": bot})

        def call(bot, method, path, **options):
            answer = server.request(method, f"/api/v1/{path}", tokens[bot], **options)
            answer.raise_for_status()
            return answer.json()

        def one_round(bot):
            asked = {"repository": "shop", "ticket": next(tickets), "policy": bot, "diff": DIFF}
            round = call(bot, "POST", "rounds/", json=asked)["id"]
            (assignment,) = call(bot, "GET", f"assignments/?round={round}")["results"]
            finding = {"title": f"Call {round} has no timeout", "path": "app.py", "line": 1, "severity": "major"}
            call(bot, "PUT", f"assignments/{assignment['id']}/report/", json={"findings": [finding]})
            written[round] = finding["title"]
            assert call(bot, "GET", f"rounds/{round}/?wait=100")["outcome"] == "changes_requested"

        def work(bot):
            while time.monotonic() < start + SECONDS:
                try:
                    one_round(bot)
                except (OSError, AssertionError) as error:
                    errors.append(repr(error))

        with Server(host) as server, ThreadPoolExecutor(BOTS) as pool:
            start = time.monotonic()
            list(pool.map(work, tokens))
            seconds = time.monotonic() - start
        with Server(host, "--workers", 0) as server:
            readers = itertools.cycle(tokens)
            kept = {round: call(next(readers), "GET", f"rounds/{round}/")["findings"] for round in written}
        lost = [round for round, title in written.items() if [one["title"] for one in kept[round]] != [title]]
        entries = host("verify").stdout.split(": ")[1].split()[0]
    rate = f"{len(written) / seconds:.1f} whole rounds and {2 * len(written) / seconds:.1f} API writes a second"
    detail = f"{rate}; {entries} entries verify {json.dumps(errors[:3]) if errors else ''}"
    state(f"{BOTS} bots for {SECONDS} s, {setup}: errors and losses", len(errors) + len(lost), 0, detail, unit=" ")


if __name__ == "__main__":
    for one in usable(sys.argv[1:] or ["sqlite", "postgresql"]):
        measure(one)
