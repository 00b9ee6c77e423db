"""From the API call to the verdict, for one round of five 5 s reviewers and for twenty at once.

    python -m tests.benchmarks.round_time [SETUP...]

Twenty are timed from the first call to the last verdict. Each figure is the median of three, on a warm server.
"""

import itertools
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.figures import repository, state
from tests.hosts import temporary_site, usable, write_policy
from tests.model_servers import ModelServer, Says
from tests.serving import Server

SECONDS, AT_ONCE = 5, 20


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

        def timed(kind, count):
            start = time.monotonic()
            list(pool.map(one_round, [kind] * count))
            return time.monotonic() - start

        with Server(host, "--workers", AT_ONCE) as server, ThreadPoolExecutor(AT_ONCE) as pool:
            for kind in kinds:
                cold = timed(kind, AT_ONCE)
                for count, target in ((1, 1.10), (AT_ONCE, 1.5)):
                    seconds = statistics.median(timed(kind, count) for _ in range(3))
                    detail = f"{seconds:.2f} s" + (f"; {cold:.2f} s the first time" if count > 1 else "")
                    state(f"{count} at once, five {kind}, {setup}", seconds / SECONDS, target, detail)


if __name__ == "__main__":
    for one in usable(sys.argv[1:] or ["sqlite", "postgresql"]):
        measure(one)
