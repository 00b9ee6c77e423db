"""What ten times the observations cost the join, and what following earlier findings costs.

    python -m tests.benchmarks.join_scaling [--memory]

Times are CPU seconds. Memory is the peak that tracemalloc sees, in a second and much slower run.
"""

import argparse
import itertools
import random
import string
import time
import tracemalloc

from reviews.rules.matching.join import Claim, join
from reviews.rules.matching.tracking import Earlier, follow, match
from reviews.rules.record.report import Observation

SMALL, LARGE = 5_000, 50_000
LAYOUTS = {
    "spread over files": lambda issue: (f"src/file{issue // 20}.py", issue % 20 * 7 + 1),
    "all in one file": lambda issue: ("src/big.py", issue * 2 + 1),
    "all on one line": lambda issue: ("src/big.py", 1),
    "no place": lambda issue: (None, None),
}


def claims(count, layout):
    """Five reviewers; each issue is raised twice, in partly different words, drawn as unevenly as real ones."""
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(5_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(10, 5_010)))
    made = []
    for issue in range(count // 2):
        words, (path, line) = chance.choices(vocabulary, cum_weights=weights, k=12), layout(issue)
        for reviewer in chance.sample("abcde", 2):
            title = " ".join(chance.sample(words, 9))
            made.append(Claim(reviewer, Observation(index=len(made), title=title, path=path, line=line)))
    return made


def seconds(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def megabytes(given):
    tracemalloc.start()
    join(given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def tracking(name, line_text, layout):
    """1,000 findings in a file of 20,000 lines, of which every 50th is edited and every 70th gains a neighbour."""
    old = [line_text(number) for number in range(20_000)]
    new, moved = [], {}
    for number, text in enumerate(old, 1):
        new += [f"added({number})"] * (number % 70 == 0) + [text + " + 1" * (number % 50 == 1)]
        moved[number] = len(new)
    raised = [each.observation for each in claims(2_000, layout)]
    earlier = [Earlier(f"F{o.index}", (Claim("a", o),), o.path, o.line, None, "old") for o in raised[::2]]
    groups = join(Claim("a", o.model_copy(update={"line": moved.get(o.line)})) for o in raised[1::2])
    then, now = ({"big.py": dict(enumerate(lines, 1))} for lines in (old, new))
    following, places = seconds(follow, earlier, {"old": then}, now, {})
    matching, ties = seconds(match, earlier, places, groups)
    print(f"tracking, {name:<18} follow {following:.2f} s  match {matching:.2f} s  {len(ties):,} of 1,000 tied")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--memory", action="store_true")
    options = parser.parse_args()
    tracking("distinct lines", lambda number: f"call({number})", lambda issue: ("big.py", issue * 20 + 1))
    tracking("repeated lines", lambda number: f"call({number % 7})", lambda issue: ("big.py", issue * 20 + 1))
    tracking("no place", lambda number: f"call({number})", LAYOUTS["no place"])
    for name, layout in LAYOUTS.items():
        small, large = claims(SMALL, layout), claims(LARGE, layout)
        # The small batch runs on both sides of the large one, to even out a machine's changing load.
        before, (long, groups), after = seconds(join, small)[0], seconds(join, large), seconds(join, small)[0]
        short = (before + after) / 2
        print(f"join, {name:<18} {short:.2f} s to {long:.2f} s (x{long / short:.1f}), {len(groups):,} findings", end="")
        if options.memory:
            little, much = megabytes(small), megabytes(large)
            print(f", {little:.0f} MB to {much:.0f} MB (x{much / little:.1f})", end="")
        print()


if __name__ == "__main__":
    main()
