"""What one assignment of an instant local model costs a fresh process, beside importing the client alone.

    python -m tests.benchmarks.model_startup

Times are CPU seconds, the least of five runs. Memory is the peak resident size.
"""

import os
import subprocess
import sys
import tempfile

from tests.model_servers import ModelServer
from tests.repos import Repo

ASSIGNMENT = """
import pathlib, sys, time
from reviews.reviewers.job import Job
from reviews.reviewers.model import run_model
from reviews.rules.reviewer import Reviewer
from reviews.sources.git import Git
from tests.repos import packet_for

git = Git(pathlib.Path(sys.argv[2]))
packet = packet_for(git, git.find_commit("HEAD^"), git.find_commit("HEAD"))
reply = run_model(Job(Reviewer(name="local", model=sys.argv[1] + ":m"), packet, git, time.monotonic() + 60))
sys.exit(reply.cause or 0)
"""


def measure(arguments, environment):
    runs = []
    for _ in range(5):
        child = subprocess.Popen([sys.executable, "-c", *arguments], env=os.environ | environment)
        _, status, used = os.wait4(child.pid, 0)
        assert status == 0
        runs.append((used.ru_utime + used.ru_stime, used.ru_maxrss / 1024))
    return min(runs)


def main():
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        repo = Repo(folder)
        repo.commit({"pay.py": "total = 1\n"})
        repo.commit({"pay.py": "total = 2\n"})
        for provider in ("openai", "anthropic"):
            bare, _ = measure([f"import {provider}"], {})
            seconds, megabytes = measure([ASSIGNMENT, provider, folder], server.environment)
            print(f"{provider}: {seconds:.2f} s, {megabytes:.0f} MB; {seconds / bare:.2f} times its import alone")


if __name__ == "__main__":
    main()
