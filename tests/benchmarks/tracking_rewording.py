"""Whether a finding keeps its id in another reviewer's words, and whether a different issue takes it.

    python -m tests.benchmarks.tracking_rewording PATH

PATH is as for `join_quality`. Every two tools' comments on known issues of one pull request are tried as an earlier
finding and a new one: without a place, and as if they stood on the same line.
"""

import argparse
from collections import Counter
from itertools import combinations
from pathlib import Path

from reviews.rules.matching.join import Claim, join
from reviews.rules.matching.tracking import Earlier, match
from tests.benchmarks.join_quality import read


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    pulls = list(read(parser.parse_args().path))
    for name, path, line in (("no place", None, None), ("same line", "a.py", 1)):
        tried, tied = Counter(), Counter()
        for pull in pulls:
            labelled = [
                (Claim(tool, seen.model_copy(update={"path": path, "line": line})), issues)
                for tool, seen in pull.claims
                if (issues := pull.issues[tool, seen.index])
            ]
            for (old, issues), (new, new_issues) in combinations(labelled, 2):
                if old.reviewer != new.reviewer:
                    same = bool(issues & new_issues)
                    tried[same] += 1
                    tied[same] += bool(match([Earlier("F1", (old,), path, line, None, "")], {}, join([new])))
        for same, kind in ((True, "the same issue"), (False, "another issue")):
            print(f"{name}, {kind}: {tied[same]:,} of {tried[same]:,} tied ({tied[same] / tried[same]:.1%})")


if __name__ == "__main__":
    main()
