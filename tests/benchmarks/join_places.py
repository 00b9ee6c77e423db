"""What the join does with real comments that stand at one place.

    python -m tests.benchmarks.join_places AACR_SAMPLES.json EVALUATIONS

The first is AACR-Bench's `dataset/positive_samples.json`: accepted comments with their lines, nearly all about other
issues. The second is as for `join_quality`; its comments about each known issue are put on one line.
"""

import argparse
import itertools
import json
from pathlib import Path

from reviews.rules.matching.join import Claim, join
from reviews.rules.record.report import Observation
from tests.benchmarks import join_quality


def different_issues(path):
    """Each pull request's project, and its comments."""
    for pull in json.loads(path.read_text(encoding="utf-8")):
        claims = []
        for index, comment in enumerate(pull["comments"]):
            text, line = comment["note"].strip(), max(1, comment["from_line"])
            place = {"path": comment["path"], "line": line, "end_line": max(line, comment["to_line"])}
            seen = Observation(index=index, title=text.splitlines()[0][:200], detail=text, **place)
            claims.append(Claim(comment["source_model"] or "people", seen))
        yield pull["githubPrUrl"].split("/")[4], claims


def same_issues(path):
    """The same, with a file for each known issue."""
    for pull in join_quality.read(path):
        files = {issue: f"file{number}.py" for number, issue in enumerate(sorted(set().union(*pull.issues.values())))}
        claims = [
            Claim(tool, seen.model_copy(update={"path": files[min(issues)], "line": 10}))
            for tool, seen in pull.claims
            if len(issues := pull.issues[tool, seen.index]) == 1
        ]
        yield pull.project, claims


def lost(pulls):
    """The share of the comments that end up under another."""
    return 1 - sum(len(join(claims)) for _, claims in pulls) / sum(len(claims) for _, claims in pulls)


def together(pulls):
    """The share of the pairs about one issue, by two tools, that are joined."""
    pairs = []
    for _, claims in pulls:
        home = {
            (one.reviewer, one.observation.index): at for at, group in enumerate(join(claims)) for one in group.members
        }
        for one, other in itertools.combinations(claims, 2):
            if one.reviewer != other.reviewer and one.observation.path == other.observation.path:
                pairs.append(home[one.reviewer, one.observation.index] == home[other.reviewer, other.observation.index])
    return sum(pairs) / len(pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("different", type=Path)
    parser.add_argument("same", type=Path)
    options = parser.parse_args()
    different, same = list(different_issues(options.different)), list(same_issues(options.same))
    print(f"lost {lost(different):.3f}, together {together(same):.3f}")
    projects = sorted({project for project, _ in different})
    for half in (projects[::2], projects[1::2]):
        print(f"lost in {len(half)} of the projects: {lost([pull for pull in different if pull[0] in half]):.3f}")
    for project in sorted({project for project, _ in same}):
        print(f"together in {project}: {together([pull for pull in same if pull[0] == project]):.3f}")


if __name__ == "__main__":
    main()
