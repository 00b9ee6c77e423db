"""From the API call to the verdict, for a round of five reviewers that each take 30 s.

    python -m tests.benchmarks.round_time [SETUP...]

Each round is the first of its kind after the server's start, which is the slowest.
"""

import itertools
import sys
import time

from tests.benchmarks.figures import repository, state
from tests.hosts import temporary_site, usable, write_policy
from tests.model_servers import ModelServer, Says
from tests.serving import Server

SECONDS, TARGET = 30, 1.10


def slow_model(request):
    time.sleep(SECONDS)
    return Says({"findings": []})


def measure(setup):
    with temporary_site(setup, fsync=True) as site, ModelServer(slow_model) as models:
        host, repo, tickets = site.host(), repository(site.folder / "shop", files=30, changed=3), itertools.count(1)
        token = host("token", "create", "bot", "--repo", repo.path).stdout.strip()
        host.env["OPENAI_API_KEY"] = "none"
        kinds = {
            "models": {"model": "openai:slow", "base_url": models.url},
            "commands": {"command": ["sh", "-c", f"sleep {SECONDS}; echo '{{\"findings\": []}}'"]},
        }
        for kind, reviewer in kinds.items():
            write_policy(host, kind, *({"name": name, **reviewer} for name in "abcde"))

        def one_round(kind):
            asked = {"repository": "shop", "ticket": next(tickets), "policy": kind, "base": "main", "head": "change"}
            round = server.request("POST", "/api/v1/rounds/", token, json=asked).headers["Location"]
            assert server.get(f"{round}?wait=100", token).json()["outcome"] == "approved"

        with Server(host) as server:
            for kind in kinds:
                start = time.monotonic()
                one_round(kind)
                seconds = time.monotonic() - start
                state(f"a round of five {kind}, {setup}", seconds / SECONDS, TARGET, f"{seconds:.2f} s")


if __name__ == "__main__":
    for one in usable(sys.argv[1:] or ["sqlite", "postgresql"]):
        measure(one)
