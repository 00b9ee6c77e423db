"""What a whole `review` with an instant local model costs.

    python -m tests.benchmarks.model_startup

Each figure is the least of five runs, in a data folder that is already set up. Memory is the peak resident size.
"""

import os
import subprocess
import sys
import tempfile
import time

from tests.model_servers import ModelServer
from tests.repos import Repo

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def measure(arguments, environment):
    runs = []
    for _ in range(5):
        started = time.monotonic()
        child = subprocess.Popen([sys.executable, *arguments], env=os.environ | environment, **QUIET)
        _, status, used = os.wait4(child.pid, 0)
        assert status == 0
        runs.append((time.monotonic() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024))
    return [min(figures) for figures in zip(*runs, strict=True)]


def main():
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        repo = Repo(f"{folder}/shop")
        repo.commit({"pay.py": "total = 1\n"})
        repo.branch("pay")
        repo.commit({"pay.py": "total = 2\n"})
        environment = server.environment | {"REVIEW_LEDGER_HOME": f"{folder}/home"}
        for provider in ("openai", "anthropic"):
            review = ["-m", "ledger", "review", str(repo.path), "--model", f"{provider}:m", "--again", "--json"]
            wall, cpu, megabytes = measure(review, environment)
            print(f"{provider}: {wall:.2f} s, {cpu:.2f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
