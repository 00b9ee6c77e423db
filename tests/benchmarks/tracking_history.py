"""How many findings keep their id along a real project's history, and how many take another's.

    python -m tests.benchmarks.tracking_history REPOSITORY [--steps 200] [--stride 1] [--show]

The findings are ruff's, with every rule on, in the Python files that each step changes. The truth is `git blame -w`.
The tracker is told of no renames, so it has to find them by content.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from reviews.rules.matching.join import Claim, join
from reviews.rules.matching.tracking import Earlier, follow, match
from reviews.rules.record.report import Observation
from reviews.rules.text import decode, split_lines

WHOLE_FILE = "whole file"  # ruff puts these at the very start of line 1, whatever that line holds.


def git(repository, *arguments):
    return decode(subprocess.run(["git", "-C", repository, *arguments], check=True, capture_output=True).stdout)


def changed_files(repository, old, new):
    """The changed Python files' text, before and after."""
    fields = git(repository, "diff", "--name-status", "--no-renames", old, new, "--", "*.py")
    changes = [line.split("\t") for line in fields.splitlines() if '"' not in line]
    return [
        {path: git(repository, "show", f"{commit}:{path}") for status, path in changes if status != absent}
        for commit, absent in ((old, "A"), (new, "D"))
    ]


def findings(files):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--exit-zero", "--select=ALL"]
        output = subprocess.run([*command, "--output-format=json"], cwd=root, check=True, capture_output=True).stdout
    observations = (
        Observation(
            index=index,
            title=each["message"],
            rule=each["code"] or "syntax",
            path=Path(each["filename"]).relative_to(root).as_posix(),
            line=each["location"]["row"],
            end_line=each["end_location"]["row"],
            category=WHOLE_FILE if each["end_location"] == {"column": 1, "row": 1} else "",
        )
        for index, each in enumerate(json.loads(output))
    )
    return join(Claim("ruff", each) for each in observations)


def origins(repository, old, new, paths):
    """The path and line in `old` of each line of `new` that survives from there."""
    found = {}
    for path in paths:
        blame = git(repository, "blame", "-w", "--first-parent", "--line-porcelain", f"{old}..{new}", "--", path)
        for commit, was, now, old_path in re.findall(r"(?ms)^([0-9a-f]{40}) (\d+) (\d+).*?^filename (.*?)$", blame):
            if commit == old:
                found[path, int(now)] = (old_path, int(was))
    return found


def lines_of(seen):
    return {(seen.path, line) for line in range(seen.line, seen.end_line + 1)}


def step(repository, old, new, show):
    before, after = changed_files(repository, old, new)
    if not before or not after:
        return Counter()
    leads = {f"F{at}": group.lead.observation for at, group in enumerate(findings(before))}
    earlier = [Earlier(name, (Claim("ruff", o),), o.path, o.line, o.end_line, old) for name, o in leads.items()]
    then, now = ({p: dict(enumerate(split_lines(text), 1)) for p, text in each.items()} for each in (before, after))
    groups = findings(after)
    ties = match(earlier, follow(earlier, {old: then}, now, {}), groups)
    origin = origins(repository, old, new, after)
    old_paths = {path: old_path for (path, _), (old_path, _) in origin.items()}
    survivors = set(origin.values())
    by_claim = {(o.path, o.line, o.rule, o.title): name for name, o in leads.items()}
    counts = Counter(steps=1)
    for at, group in enumerate(groups):
        seen, tied = group.lead.observation, leads.get(ties.get(at))
        source = origin.get((seen.path, seen.line))
        if seen.category == WHOLE_FILE:
            source = (old_paths.get(seen.path, seen.path), 1)
        truth = by_claim.get((*source, seen.rule, seen.title)) if source else None
        counts["on surviving lines"] += bool(truth)
        if not tied:
            result = "lost their id" if truth else "new"
        elif truth and truth == ties[at]:
            result = "kept their id"
        elif not truth and lines_of(tied) & {origin.get(line) for line in lines_of(seen)}:
            result = "tied on the same lines, with a new message or extent"
        elif not source and (tied.path, tied.line) not in survivors:
            result = "tied across an edit or move, which blame cannot judge"
        elif then[tied.path].get(tied.line, "").strip() == now[seen.path].get(seen.line, "").strip():
            result = "tied against blame, to an identical line"
        else:
            result = "tied against blame, to a different line"
        counts[result] += 1
        if show and ("lost" in result or "against" in result):
            print(f"{old[:8]}..{new[:8]} {result}: {seen.path}:{seen.line} {seen.rule} {seen.title[:60]}")
            print(f"    blame says {source}; tied to {tied and (tied.path, tied.line)}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("--head", default="HEAD")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--stride", type=int, default=1, help="commits in a step")
    parser.add_argument("--show", action="store_true", help="list every disagreement with blame")
    options = parser.parse_args()
    commits = git(options.repository, "rev-list", "--first-parent", options.head).split()
    commits = commits[:: options.stride][: options.steps + 1]
    total = Counter()
    for new, old in pairwise(commits):
        total += step(options.repository, old, new, options.show)
    for name, number in total.most_common():
        print(f"{number:>9,}  {name}")
    print(f"{total['kept their id'] / max(1, total['on surviving lines']):>9.3%}  kept, up to {commits[0][:8]}")


if __name__ == "__main__":
    main()
