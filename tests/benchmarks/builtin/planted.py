"""Plants faults in merged commits, one at a time, and counts those that are raised at a fitting severity."""

import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

from reviews.sources.git import Git
from tests.benchmarks.builtin.commits import packets, parse_arguments, raised, run
from tests.benchmarks.builtin.planted_faults import KINDS
from tests.benchmarks.builtin.planted_faults.sites import Site
from tests.repos import IDENTITY, packet_for

FAULTS_PER_COMMIT = 6


def borrowing(git, folder):
    """A scratch repository that reads the clone's objects, so that the clone is not written to."""
    scratch = Git(Path(folder))
    scratch.run("init", "-q", "--bare")
    objects = git.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
    Path(folder, "objects/info/alternates").write_text(objects + "\n")
    return scratch


def commit(git, parent, files):
    git.run("read-tree", parent)
    for path, text in files.items():
        blob = git.run("hash-object", "-w", "--stdin", stdin=text.encode()).decode().strip()
        git.run("update-index", "--add", "--cacheinfo", "100644", blob, path)
    return git.run("commit-tree", git.text("write-tree"), "-p", parent, "-m", "Plant", env=IDENTITY).decode().strip()


def outcomes(git, packet, planted):
    """Plants the kinds that have been planted least so far."""
    site = Site(git, packet, Random(packet.head))
    unplanted = cache(lambda builtin: Counter(seen.title for seen in raised(run(builtin, git, packet), packet)))
    left = FAULTS_PER_COMMIT
    for kind in sorted(KINDS, key=planted.__getitem__):
        builtin, make, fitting = KINDS[kind]
        if not left or not (plant := make(site)):
            continue
        left -= 1
        faulty = packet_for(git, packet.base, commit(git, packet.head, plant.files))
        found = raised(run(builtin, git, faulty), faulty)
        new = Counter(seen.title for seen in found) - unplanted(builtin)
        there = [
            seen
            for seen in found
            if seen.title in new
            and (seen.path == plant.path if plant.path else seen.path not in plant.files)
            and (plant.lines is None or seen.line in plant.lines)
        ]
        yield kind, plant, there, any(seen.severity in fitting for seen in there)


def main():
    planted, caught = Counter(), Counter()
    for git, packet in packets(parse_arguments(__doc__)):
        with tempfile.TemporaryDirectory() as folder:
            for kind, plant, there, is_caught in outcomes(borrowing(git, folder), packet, planted):
                planted[kind] += 1
                caught[kind] += is_caught
                if not is_caught:
                    got = ", ".join(f"{seen.rule} {seen.severity}" for seen in there) or "nothing"
                    print(f"Missed {kind} in {git.path} {packet.head[:10]} {list(plant.files)} {plant.lines}: {got}")
                    if plant.lines and len(plant.lines) < 40:
                        print("\n".join(plant.files[plant.path].split("\n")[plant.lines[0] - 1 : plant.lines[-1]]))
    for kind in KINDS:
        print(f"{kind:26}{caught[kind]:4} of {planted[kind]}")
    print(f"{'all':26}{caught.total():4} of {planted.total()}")


if __name__ == "__main__":
    main()
