"""`make bench`: every benchmark that needs no outside input, or those that are named.

Exits 1 if one fails or misses a target. The comparison with PR-Agent runs where PR_AGENT names its command.
"""

import argparse
import os
import platform
import subprocess
import sys

from tests.cli import ROOT

WITH_TARGETS = [
    "beside_pr_agent",
    "round_time",
    "report_intake",
    "large_ledger",
    "large_round",
    "change_size",
    "many_bots",
    "refusals",
    "client_start",
    "report_speed",
    "real_change",
    "storage",
    "writer_wait",
    "large_inputs",
]
OTHERS = ["reports", "join_scaling", "model_startup"]


def passes(name):
    print(f"\n{name} (load {os.getloadavg()[0]:.1f})", flush=True)
    command = [sys.executable, "-u", "-m", f"tests.benchmarks.{name}"]
    missed = False
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as benchmark:
        for line in benchmark.stdout:
            print(f"  {line}", end="", flush=True)
            missed |= line.startswith("MISSED")
    return not (missed or benchmark.returncode)


def main():
    known = WITH_TARGETS + OTHERS
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names
    if unknown := set(names) - set(known):
        parser.error(f"there is no benchmark {unknown.pop()}")
    print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}")
    failed = [name for name in names or known if not passes(name)]
    return f"\nFailed, or missed a target: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
