"""From the API call to the verdict, for rounds of five reviewers that each take 30 s: one, and twenty at once.

    python -m tests.benchmarks.round_time [SETUP...]

Twenty rounds have twenty workers, and are timed from the first call to the last verdict. Their figure is the median of
three such bursts, each of which is printed too. Nothing is warmed up, so the first meets new workers.
"""

import itertools
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.figures import module, repository, state
from tests.hosts import temporary_site, usable, write_policy
from tests.model_servers import ModelServer, Says
from tests.serving import Server

SECONDS = 30
TARGETS = {1: 1.10, 20: 1.15}  # by the number of rounds at once
BURSTS = {1: 1, 20: 3}


def slow_model(request):
    """It is asked again about the files that it has not opened, and takes its time only once."""
    time.sleep(SECONDS if len(request.body["messages"]) == 1 else 0)
    return Says({"findings": []})


def measure(setup):
    with temporary_site(setup, fsync=True) as site, ModelServer(slow_model) as models:
        host, repo, branches = site.host(), repository(site.folder / "shop", files=30, changed=3), itertools.count(1)
        token = host("token", "create", "bot", "--repo", repo.path).stdout.strip()
        host.env["OPENAI_API_KEY"] = "none"
        kinds = {
            "models": {"model": "openai:slow", "base_url": models.url},
            "commands": {"command": ["sh", "-c", f"sleep {SECONDS}; echo '{{\"findings\": []}}'"]},
        }
        for kind, reviewer in kinds.items():
            write_policy(host, kind, *({"name": name, **reviewer} for name in "abcde"))

        for number in range(1, 1 + len(kinds) * sum(rounds * bursts for rounds, bursts in BURSTS.items())):
            repo.switch("main")
            repo.branch(f"change-{number}")
            repo.commit({f"shop/part{n}/shelf{n}.py": module(n, changed=True) + f"N = {number}\n" for n in range(3)})

        def one_round(kind):
            asked = {"repository": "shop", "policy": kind, "base": "main", "head": f"change-{next(branches)}"}
            round = server.request("POST", "/api/v1/rounds/", token, json=asked).headers["Location"]
            assert server.get(f"{round}?wait=100", token).json()["outcome"] == "approved"

        def burst(kind, rounds):
            start = time.monotonic()
            list(callers.map(one_round, [kind] * rounds))
            return (time.monotonic() - start) / SECONDS

        with Server(host, "--workers", max(TARGETS)) as server, ThreadPoolExecutor(max(TARGETS)) as callers:
            for (rounds, target), kind in itertools.product(TARGETS.items(), kinds):
                ratios = [burst(kind, rounds) for _ in range(BURSTS[rounds])]
                detail = ", ".join(f"{ratio:.3f}" for ratio in ratios)
                state(f"{rounds} at once, five {kind}, {setup}", statistics.median(ratios), target, detail)


if __name__ == "__main__":
    for one in usable(sys.argv[1:] or ["sqlite", "postgresql"]):
        measure(one)
