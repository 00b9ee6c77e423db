"""Measuring a command, and printing a figure beside its target."""

import os
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple

from tests.cli import COMMAND
from tests.repos import Repo

GIGABYTE = 1_000


class Cost(NamedTuple):
    seconds: float
    cpu: float  # with that of the children that it waited for
    mebibytes: float  # the peak resident size of its largest process
    output: str = ""

    @property
    def megabytes(self):
        return self.mebibytes * 2**20 / 1e6


def cost_of(command, *, status=0, **options):
    with tempfile.TemporaryFile("w+") as output:
        start = time.monotonic()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)
        _, ending, used = os.wait4(child.pid, 0)
        seconds, child.returncode = time.monotonic() - start, os.waitstatus_to_exitcode(ending)
        output.seek(0)
        said = output.read()
    expected = status if isinstance(status, tuple) else (status,)
    assert child.returncode in expected, f"exit {child.returncode}: {said[-3000:]}"
    return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, said)


def review_cost(host, repo, *args, **options):
    return cost_of([*COMMAND, "review", repo.path, "--again", *map(str, args)], env=host.env, **options)


def medians(runs, *measures):
    """Taken in turns, so that a change in the machine's load meets all alike."""
    taken = [[measure() for measure in measures] for _ in range(runs)]
    return [Cost(*(statistics.median(cost[n] for cost in its) for n in range(3))) for its in zip(*taken, strict=True)]


def state(work, figure, target, detail, unit="x"):
    verdict = "ok" if figure <= target else "MISSED"
    print(f"{verdict:7}{work:58}{figure:6.2f}{unit} (at most {target:.4g})  {detail}", flush=True)


def module(number, changed=False):
    """Sound Python, different in every file so that nothing is found twice."""
    factor = "rate * 2" if changed else "rate"
    body = f"    scaled = [price * {factor} for price in prices if price > {number}]\n    return sum(scaled)\n"
    return f'"""Prices of shelf {number}."""\n\n\ndef total_{number}(prices, rate):\n{body}'


def repository(folder, *, files, changed):
    """On the branch `change`, which edits one line in each of `changed` files."""
    repo = Repo(folder)
    repo.run("config", "gc.auto", "0")
    repo.commit({f"shop/part{n % 50}/shelf{n}.py": module(n) for n in range(files)})
    repo.branch("change")
    repo.commit({f"shop/part{n % 50}/shelf{n}.py": module(n, changed=True) for n in range(changed)}, "Double the rate")
    repo.run("gc", "-q")
    return repo
