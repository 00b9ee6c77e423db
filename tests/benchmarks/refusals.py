"""Input just beyond each limit, given to the command and to the server, each under a cap of 1 GB of address space.

    python -m tests.benchmarks.refusals

The command's time includes starting Python. Each figure is the median of three.
"""

import resource
import statistics
import time
from functools import partial

from tests.benchmarks.figures import medians, repository, review_cost, state
from tests.benchmarks.reports import BEYOND, diff
from tests.hosts import temporary_site, write_policy
from tests.serving import Server

REPORTS = {"report_bytes": "51 MB", "report_observations": "50,001 native", "report_depth": "101 deep"}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def through_the_command(site, host, small):
    wide = repository(site.folder / "wide", files=10_001, changed=10_001)
    long = repository(site.folder / "long", files=3, changed=3)
    long.commit({"long.py": "price = 1234567890\n" * 2_700_000})
    cases = {"diff_files": [wide], "diff_bytes": [long], "reviewers": [small, "--policy", "crowd"]}
    for limit, name in REPORTS.items():
        (site.folder / limit).write_text(BEYOND[name]())
        cases[limit] = [small, "--report", site.folder / limit]

    def refused(limit):
        cost = review_cost(host, *cases[limit], status=2, preexec_fn=cap)
        assert f"limits.{limit}" in cost.output, cost.output
        return cost

    for limit in cases:
        (cost,) = medians(3, partial(refused, limit))
        detail = f"{cost.cpu:.2f} s of CPU, {cost.mebibytes:.0f} MiB"
        state(f"review refuses beyond limits.{limit}", cost.seconds, 1, detail, unit="s")


def through_the_api(host, token):
    host.start = partial(host.start, preexec_fn=cap)
    with Server(host, "--workers", 0) as server:
        asked = {"repository": "shop", "ticket": 1, "policy": "bots", "diff": diff(1)}
        server.request("POST", "/api/v1/rounds/", token, json=asked).raise_for_status()
        changes = {"diff_files": {"diff": diff(10_001)}, "diff_bytes": {"diff": "x" * 51_000_000}}
        changes["reviewers"] = {"policy": "crowd"}
        cases = {limit: ("POST", "rounds/", {"json": asked | change}) for limit, change in changes.items()}
        cases |= {limit: ("PUT", "assignments/1/report/", {"data": BEYOND[name]()}) for limit, name in REPORTS.items()}
        for limit, (method, path, body) in cases.items():
            times = []
            for _ in range(3):
                start = time.monotonic()
                answer = server.request(method, f"/api/v1/{path}", token, **body)
                times.append(time.monotonic() - start)
                assert answer.status_code == 413 and f"limits.{limit}" in answer.text, answer.text
            state(f"the API refuses beyond limits.{limit}", statistics.median(times), 1, "", unit="s")


def main():
    with temporary_site() as site:
        host, small = site.host(), repository(site.folder / "shop", files=3, changed=3)
        token = host("token", "create", "bot", "--repo", small.path).stdout.strip()
        write_policy(host, "bots", {"name": "bot", "remote": "bot"})
        write_policy(host, "crowd", *({"name": f"bot{n}", "remote": "bot"} for n in range(26)))
        through_the_command(site, host, small)
        through_the_api(host, token)


if __name__ == "__main__":
    main()
