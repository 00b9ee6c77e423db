"""The longest that another writer waits on SQLite, while a round takes in, joins and decides 10,000 findings.

    python -m tests.benchmarks.writer_wait

The other writer takes its turn twenty times a second, as any process of the ledger would.
"""

import json
import os
import subprocess
import time
from pathlib import Path

from tests.benchmarks.figures import state
from tests.benchmarks.large_inputs import findings, numbered
from tests.cli import COMMAND
from tests.hosts import temporary_site, write_policy
from tests.repos import Repo

FINDINGS = 10_000


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def waits_during(process):
    """Each wait, longest first: on the clock, in the CPU time of the process that held the lock, and for what."""
    from django.db import transaction

    from reviews.models import Entry

    waits = []
    while process.poll() is None:
        start, cpu = time.monotonic(), cpu_seconds(process.pid)
        with transaction.atomic():
            taken = time.monotonic() - start, cpu_seconds(process.pid) - cpu
            if taken[0] > 0.1:
                waits.append((*taken, json.loads(Entry.objects.latest("id").text)["action"]))
        time.sleep(0.05)
    return sorted(waits, reverse=True)


def main():
    with temporary_site() as site:
        host, repo, report = site.host(), Repo(site.folder / "shop"), site.folder / "report.json"
        repo.commit({"README.md": "# Shop\n"})
        repo.branch("change")
        report.write_text(json.dumps(findings(FINDINGS, lambda n: n + 1, detail="It can be anything. " * 5)))
        write_policy(host, "many", {"name": "many", "command": ["cat", str(report)], "checkout": False})
        host("repo", "add", repo.path)
        site.join()
        for round, label in enumerate(("stored", "raised again")):
            repo.commit({"app.py": numbered(FINDINGS + round)})
            command = [*COMMAND, "review", repo.path, "--policy", "many", "--accept"]
            with subprocess.Popen(command, env=host.env, stdout=subprocess.DEVNULL) as review:
                waits = waits_during(review)
            assert review.returncode in (0, 1)
            state(f"a writer's wait while {FINDINGS:,} findings are {label}", waits[0][0], 2, "", unit="s")
            for seconds, cpu, action in waits[:6]:
                print(f"{seconds:12.2f} s for {action}, which took {cpu:.2f} s of CPU")


if __name__ == "__main__":
    main()
