"""Time and memory of the builtin reviewers on one 3-file change, in a repository and in one ten times as large."""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from reviews.sources.git import Git
from tests.benchmarks.builtin.commits import BUILTINS, run
from tests.repos import Repo, packet_for

RUNS = 5


def measure(path):
    """In a fresh process, so that loading the parsers and the scanner counts."""
    git = Git(Path(path))
    packet = packet_for(git, "HEAD^", "HEAD")
    before, started = usage(), time.perf_counter()
    with ThreadPoolExecutor(len(BUILTINS)) as pool:
        list(pool.map(lambda builtin: run(builtin, git, packet), BUILTINS))
    after = usage()
    print(json.dumps([time.perf_counter() - started, after[0] - before[0], after[1] - before[1]]))


def usage():
    """CPU seconds with ruff's and git's, and this process's peak memory in MB."""
    own, children = resource.getrusage(resource.RUSAGE_SELF), resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return own.ru_utime + own.ru_stime + children.ru_utime + children.ru_stime, int(peak.split()[1]) / 1024


def build(folder, files, copies):
    """The change adds code and removes a name, so that every search of the repository runs."""
    repo = Repo(folder)
    repo.run("config", "gc.auto", "0")
    for copy in range(1, copies):
        repo.write({f"copy{copy}/{path}": text + b"# %d\n" % copy for path, text in files.items()})
    by_size = sorted((path for path in files if path.endswith(".py")), key=lambda path: len(files[path]))
    sources, tests = [path for path in by_size if "test" not in path], [path for path in by_size if "/test_" in path]
    changed = [*sources[len(sources) * 3 // 4 :][:2], tests[len(tests) * 3 // 4]]
    repo.commit(files | {path: files[path] + b"def retired_name(): ...\n" for path in changed})
    steps = "".join(f"    value = max(value, len(str(value)) + {number})\n" for number in range(10))
    repo.commit({path: files[path] + f"def _added(value):\n{steps}".encode() for path in changed})
    repo.run("gc", "-q")
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone of a Python project")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        return measure(arguments.repository)
    git = Git(arguments.repository)
    files = git.read_files("HEAD", git.list_files("HEAD"))
    with tempfile.TemporaryDirectory() as scratch:
        results = {(copies, build(Path(scratch, str(copies)), files, copies)): [] for copies in (1, 10)}
        for _ in range(RUNS):
            for (_, folder), figures in results.items():
                command = [sys.executable, "-m", __spec__.name, "--measure", folder]
                figures.append(json.loads(subprocess.check_output(command)))
    for (copies, _), figures in results.items():
        wall, cpu, memory = map(statistics.median, zip(*figures, strict=True))
        print(f"{len(files) * copies:7,} files: {wall:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB more at the peak")
    return None


if __name__ == "__main__":
    main()
