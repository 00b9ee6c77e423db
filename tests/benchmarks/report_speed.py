"""What a quarter's report costs as the history grows, and what an export holds in memory.

    python -m tests.benchmarks.report_speed [--findings 100000 1000000] [--keep FOLDER]

Every history spans three years, so ten times the findings puts ten times as many into the quarter too.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from datetime import timedelta
from itertools import islice, pairwise
from pathlib import Path

from tests.benchmarks.history import seed_history, set_up


def measure(findings):
    """In a process of its own, since Django opens one ledger."""
    set_up()
    from django.utils import timezone

    from reviews.access import LEDGER
    from reviews.analytics.catalogue import TOPICS
    from reviews.analytics.selection import select
    from reviews.models import Finding
    from reviews.queries.exports import export_selection

    if not Finding.objects.exists():
        seed_history(findings, journal=False)
    quarter = select(LEDGER, {"since": timezone.localdate() - timedelta(days=90)})
    seconds = {name: min(_cpu_seconds(topic.summary, quarter) for _ in range(3)) for name, topic in TOPICS.items()}
    seconds["all the backlog"] = _cpu_seconds(TOPICS["backlog"].summary, select(LEDGER, {}))
    peaks = {}
    for rounds in (20, 200):
        tracemalloc.start()
        written = sum(map(len, islice(export_selection(select(LEDGER, {}), "json").chunks, rounds)))
        peaks[rounds] = (written / 1e6, tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    print(json.dumps({"seconds": seconds, "in_quarter": quarter.appearances().count(), "peaks": peaks}))


def _cpu_seconds(work, *args):
    started = time.process_time()
    work(*args)
    return time.process_time() - started


def compare(sizes, folder):
    results = {}
    for size in sizes:
        env = {key: value for key, value in os.environ.items() if key != "DATABASE_URL"}
        command = [sys.executable, "-m", __spec__.name, "--measure", str(size)]
        results[size] = json.loads(
            subprocess.check_output(command, env=env | {"REVIEW_LEDGER_HOME": str(folder / str(size))})
        )
    print(f"{'findings stored':<16}" + "".join(f"{size:>12,}" for size in sizes))
    print(f"{'in the quarter':<16}" + "".join(f"{results[size]['in_quarter']:>12,}" for size in sizes) + "   growth")
    for name in results[sizes[0]]["seconds"]:
        seconds = [results[size]["seconds"][name] for size in sizes]
        growth = ", ".join(f"{later / earlier:.1f}x" for earlier, later in pairwise(seconds))
        print(f"{name:<16}" + "".join(f"{one:>10.3f} s" for one in seconds) + f"   {growth}")
    for small, large in pairwise(sizes):
        before, after = results[small]["seconds"], results[large]["seconds"]
        for name in (name for name in after if after[name] / before[name] > large / small):
            print(f"MISSED: {name} grows faster than the history, from {small:,} findings to {large:,}.")
    for rounds, (written, peak) in results[sizes[-1]]["peaks"].items():
        print(f"An export of {rounds} rounds writes {written:.1f} MB and holds at most {peak:.1f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the ledgers here, and use them again")
    parser.add_argument("--measure", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compare(options.findings, options.keep or Path(scratch))
