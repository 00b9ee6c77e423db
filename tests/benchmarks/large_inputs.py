"""Awkward input below the limits: a whole `review` has to stay under 1 GB, and grow with the input and no faster.

    python -m tests.benchmarks.large_inputs [CASE...]

Each case runs at its full size and at a tenth of it. Times are CPU seconds, less those of a review of one line.
"""

import json
import sys
import tempfile
from functools import partial

from tests.benchmarks.figures import GIGABYTE, review_cost, state
from tests.hosts import temporary_site, write_policy
from tests.repos import Repo

GROWTH = 15  # "about ten times", with room for sorting and for a busy machine


def numbered(count, edited=lambda number: False):
    return "".join(f"price_{n} = {n}{' + 1' * edited(n)}\n" for n in range(count))


def findings(count, line, **more):
    words = [
        "cache",
        "index",
        "buffer",
        "socket",
        "token",
        "cursor",
        "header",
        "retry",
        "lock",
        "queue",
        "batch",
        "timer",
        "shard",
        "lease",
        "quota",
    ]
    titles = (f"The {words[n % 15]} of {words[n // 15 % 15]}_{n} is never checked" for n in range(count))
    return {"findings": [{"title": t, "path": "app.py", "line": line(n), **more} for n, t in enumerate(titles)]}


def short_lines(count):
    return {}, [{"values.txt": "12\n" * count}], None


def table(count):
    """On one line, which ruff's report quotes for each complaint."""
    return {}, [{"table.py": "TABLE = {" + "".join(f'"key": "value {n:04}", ' for n in range(count)) + "}\n"}], None


def half_used_imports(count):
    """Ruff's edit for each of them is the whole statement."""
    names = [f"name_{n:09}" for n in range(count * 2)]
    imported, used = "".join(f"    {name},\n" for name in names), "".join(f"print({name})\n" for name in names[::2])
    return {}, [{"table.py": f"from prices import (\n{imported})\n{used}"}], None


def undefined_names(count):
    old, new = (
        "TABLE = [\n" + "".join(f"    {word}_{n:06},\n" for n in range(count)) + "]\n" for word in ("old", "new")
    )
    return {"table.py": old}, [{"table.py": new}], None


def one_line(count):
    return {}, [{"app.py": numbered(1)}], findings(count, lambda n: 1)


def security_blockers(count):
    said = findings(count, lambda n: n + 1, severity="blocker", category="security")
    return {}, [{"app.py": numbered(count)}], said


def long_findings(count):
    return {}, [{"app.py": numbered(count)}], findings(count, lambda n: n + 1, detail="It is unchecked… " * 58)


def long_file(count):
    """One line of it changes."""
    return {"values.txt": "12\n" * count}, [{"values.txt": "12\n" * count + "13\n"}], None


def long_help(count, changed=0.05):
    """A scan of the whole repository."""
    text = {"text": "Check the value before it is used. " * 117}
    rules = [{"id": f"R{n}", "shortDescription": text, "fullDescription": text, "help": text} for n in range(50)]

    def result(n):
        place = {"artifactLocation": {"uri": "app.py"}, "region": {"startLine": n + 1}}
        return {"ruleId": f"R{n % 50}", "message": {"text": "Unchecked"}, "locations": [{"physicalLocation": place}]}

    run = {"tool": {"driver": {"name": "lint", "rules": rules}}, "results": list(map(result, range(count)))}
    head = numbered(count, lambda n: n < count * changed)
    return {"app.py": numbered(count)}, [{"app.py": head}], {"version": "2.1.0", "runs": [run]}


def every_third(count):
    """With a finding on every tenth line, and a second round that edits other lines."""
    heads = [{"app.py": numbered(count, lambda n, at=at: n % 3 == at)} for at in (0, 1)]
    return {"app.py": numbered(count)}, heads, findings(count // 10, lambda n: n * 10 + 1)


def every_third_in_functions(count):
    def module(step):
        body = "def total_{0}(prices):\n    rate = fetch({0}){1}\n    return sum(prices) * rate\n"
        return {"app.py": "from rates import fetch\n" + "".join(body.format(n, step) for n in range(count // 3))}

    return module(""), [module(" + 1")], None


CASES = {
    short_lines: (999_000, "a diff of {:,} short lines"),
    table: (4_000, "a Python line with {:,} complaints"),
    half_used_imports: (4_000, "one import statement with {:,} complaints"),
    undefined_names: (4_000, "a Python table of {:,} undefined names"),
    one_line: (20_000, "{:,} findings on one line"),
    security_blockers: (10_000, "{:,} security blockers"),
    long_findings: (4_800, "{:,} findings of 1,000 characters"),
    long_file: (6_000_000, "an edit to a file of {:,} lines"),
    long_help: (45_000, "{:,} SARIF results, 4 KB of help to a rule"),
    every_third: (20_000, "every third of {:,} lines edited, twice"),
    every_third_in_functions: (20_000, "every third of {:,} lines of functions edited"),
}
BEYOND = {
    "diff_lines": (short_lines, 4_000_000),
    "report_findings": (partial(long_help, changed=1), 45_000),
}


def cost(site, case, count, status=(0, 1, 3), saying=""):
    """CPU seconds and megabytes, of a review of each head in turn."""
    base, heads, report = case(count)
    host, options = site.host(), ["--accept", "--policy", "builtins"]
    repo = Repo(tempfile.mkdtemp(prefix="shop", dir=site.folder))
    repo.commit(base)
    repo.branch("change")
    if report:
        (site.folder / "report.json").write_text(json.dumps(report))
        options += ["--report", site.folder / "report.json"]
    costs = []
    for files in heads:
        repo.commit(files)
        costs.append(review_cost(host, repo, *options, status=status))
        assert "before its deadline" not in costs[-1].output and saying in costs[-1].output
    return sum(one.cpu for one in costs), max(one.megabytes for one in costs)


def main(names):
    with temporary_site() as site:
        builtins = ("security", "correctness", "clean_code", "ghost_tests")
        write_policy(site.host(), "builtins", *({"name": one, "builtin": one} for one in builtins))
        least = min(cost(site, short_lines, count)[0] for count in (1, 2))
        for case, (count, label) in CASES.items():
            if case.__name__ in names or not names:
                start = least * len(case(10)[1])
                (small, _), (large, memory) = (cost(site, case, size) for size in (count // 10, count))
                # Below half a second, the difference from the start is noise.
                growth = (large - start) / max(small - start, 0.5)
                state(label.format(count), memory, GIGABYTE, "", unit=" MB")
                state("  its time, against a tenth of it", growth, GROWTH, f"{large:.1f} s against {small:.1f} s")
        for limit, (case, count) in BEYOND.items():
            if limit in names or not names:
                seconds, memory = cost(site, case, count, 2, f"limits.{limit}")
                state(f"{count:,} are refused by limits.{limit}", memory, GIGABYTE, f"{seconds:.1f} s", unit=" MB")


if __name__ == "__main__":
    main(sys.argv[1:])
