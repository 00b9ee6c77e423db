"""How well the join groups what real review tools said about real pull requests.

    python -m tests.benchmarks.join_quality PATH [--leave-out]

PATH is a JSON file or a folder of them in the form of Code Review Bench's `offline/results/*/evaluations.json`
(withmartian/code-review-benchmark). The join sees only the text of each comment, never the labels.
"""

import argparse
import itertools
import json
import re
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

from reviews.rules.matching import clusters
from reviews.rules.matching.join import Claim, join
from reviews.rules.record.report import Observation

QUORUM = 4
GOALS = {"pairs": 0.90, "kept": 0.92, "panel": 0.55}
FIGURES = ("pairs", "kept", "panel", "best", "rows")


class PullRequest(NamedTuple):
    judge: str
    project: str
    known: int
    claims: list
    issues: dict  # The known issues that each (reviewer, index) matches.


def read(path):
    files = [path] if path.is_file() else sorted(path.rglob("evaluations.json")) or sorted(path.glob("*.json"))
    for file in files:
        for url, tools in json.loads(file.read_text(encoding="utf-8")).items():
            known, claims, issues = set(), [], {}
            for tool, result in tools.items():
                if result.get("skipped"):
                    continue
                hits = result["true_positives"]
                known.update(each["golden_comment"] for each in hits + result["false_negatives"])
                texts = {each["candidate"] for each in result["false_positives"]}
                for index, text in enumerate(sorted(texts | {hit["matched_candidate"] for hit in hits})):
                    claims.append(Claim(tool, Observation(index=index, title=text)))
                    issues[tool, index] = {hit["golden_comment"] for hit in hits if hit["matched_candidate"] == text}
            project = re.split(r"[-.]", url.split("/")[4])[0]
            yield PullRequest(str(file), project, len(known), claims, issues)


def count(pull):
    """The counts behind the figures, for one pull request."""
    groups = join(pull.claims)
    sources = [[(each.reviewer, each.observation.index) for each in group.members] for group in groups]
    home = {source: at for at, group in enumerate(sources) for source in group}
    counts = Counter(raw=len(home), rows=len(groups), found=len(set().union(*pull.issues.values())))
    counts["kept"] = len(set().union(*(pull.issues[group[0]] for group in sources)))
    for one, other in itertools.combinations([source for source in home if pull.issues[source]], 2):
        same, together = bool(pull.issues[one] & pull.issues[other]), home[one] == home[other]
        counts["pairs", "right"] += same and together
        counts["pairs", "wrong"] += same != together
    shown = {("tool", tool): [] for tool, _ in pull.issues}
    for source, issues in pull.issues.items():
        shown["tool", source[0]].append(issues)
    shown["panel"] = [pull.issues[s[0]] for s, group in zip(sources, groups, strict=True) if group.agreement >= QUORUM]
    for name, rows in shown.items():
        seen = set()
        for issues in rows:
            counts[name, "wrong"] += issues <= seen  # A repeat is noise too.
            seen |= issues
        counts[name, "right"] += len(seen)
    counts["known"] = pull.known
    return counts


def figures(counted):
    """The mean over the judges' files of each figure."""
    judges = {}
    for pull, counts in counted:
        judges.setdefault(pull.judge, Counter()).update(counts)
    rows = [_figures(counts) for counts in judges.values()]
    return {name: mean(row[name] for row in rows) for name in FIGURES}


def _figures(counts):
    def f1(name, missed=0):
        return 2 * counts[name, "right"] / max(1, 2 * counts[name, "right"] + counts[name, "wrong"] + missed)

    def against_known(name):
        return f1(name, counts["known"] - counts[name, "right"])

    tools = {key[0] for key in counts if isinstance(key, tuple) and isinstance(key[0], tuple)}
    return {
        "pairs": f1("pairs"),
        "kept": counts["kept"] / max(1, counts["found"]),
        "panel": against_known("panel"),
        "best": max(map(against_known, tools)),
        "rows": counts["rows"] / counts["raw"],
    }


def show(name, counted):
    print(f"{name:<44}", *(f"{key} {value:.3f}" for key, value in figures(counted).items()), sep="  ")


def leave_out(pulls):
    """Choose the settings that best meet the goals on the other projects, and score each project with those."""
    runs = {}
    for threshold, penalty in itertools.product((0.14, 0.15, 0.16, 0.17, 0.18, 0.19, 0.20), (0.0, 0.15, 0.3, 0.6)):
        with patch.multiple(clusters, THRESHOLD=threshold, REPEAT_PENALTY=penalty):
            runs[threshold, penalty] = [(pull, count(pull)) for pull in pulls]
    unseen = []
    for project in sorted({pull.project for pull in pulls}):
        others = {key: figures([row for row in run if row[0].project != project]) for key, run in runs.items()}
        chosen = max(others, key=lambda key: min(others[key][name] - goal for name, goal in GOALS.items()))
        rows = [row for row in runs[chosen] if row[0].project == project]
        show(f"{project}: threshold {chosen[0]}, penalty {chosen[1]}", rows)
        unseen += rows
    show("all, each left out in turn", unseen)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--leave-out", action="store_true", help=leave_out.__doc__)
    options = parser.parse_args()
    pulls = list(read(options.path))
    if not pulls:
        parser.error(f"no evaluations in {options.path}")
    counted = [(pull, count(pull)) for pull in pulls]
    for project in sorted({pull.project for pull in pulls}):
        show(project, [row for row in counted if row[0].project == project])
    show("all", counted)
    if options.leave_out:
        leave_out(pulls)


if __name__ == "__main__":
    main()
