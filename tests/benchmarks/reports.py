"""How long reports take to read, beside `json.loads`, and how fast input beyond a limit is refused.

Run as `python -m tests.benchmarks.reports`. Each case has a process of its own, capped at 1 GB. Times are CPU seconds.
"""

import json
import resource
import subprocess
import sys
import time

from reviews.errors import Refusal
from reviews.formats.reports import read_report
from reviews.rules.changes.diff import parse_diff
from reviews.rules.limits import Limits

FULL = 49_000_000


def native(count):
    finding = {"title": "The call has no timeout", "detail": "It can hang. " * 8, "severity": "major", "confidence": 8}
    return json.dumps({"findings": [finding | {"path": f"src/m{n % 300}.py", "line": n + 1} for n in range(count)]})


def sarif(count, related=0):
    def result(n):
        place = {"artifactLocation": {"uri": f"src/m{n % 300}.py"}, "region": {"startLine": n + 1}}
        places = {"locations": [{"physicalLocation": place}]}
        places |= {"relatedLocations": [{"physicalLocation": place}] * related} if related else {}
        return {"ruleId": "R1", "message": {"text": "No timeout"}} | places

    tool = {"driver": {"name": "lint", "rules": [{"id": "R1"}]}}
    return json.dumps({"version": "2.1.0", "runs": [{"tool": tool, "results": [result(n) for n in range(count)]}]})


def diff(count):
    return "".join(f"--- a/{n}.py\n+++ b/{n}.py\n@@ -1 +1 @@\n-a\n+b\n" for n in range(count))


def filled(start, piece, end=""):
    return start + piece * (FULL // len(piece)) + end


WITHIN = {"10,000 native": lambda: native(10_000), "10,000 SARIF": lambda: sarif(10_000)}
BEYOND = {
    "51 MB": lambda: "x" * 51_000_000,
    "50,001 native": lambda: native(50_001),
    "50,001 SARIF": lambda: sarif(50_001),
    "50,001 SARIF, 6 places each": lambda: sarif(50_001, related=5),
    "50,001 YAML": lambda: "findings:\n" + "- title: a\n  path: a.py\n  line: 1\n  severity: major\n" * 50_001,
    "200,000 native": lambda: native(200_000),
    "250,000 SARIF": lambda: sarif(250_000),
    "1,400,000 tiny findings": lambda: '{"findings": [' + '{"title":"a"},' * 1_400_000 + "{}]}",
    "49 MB of empty objects": lambda: filled('{"findings": [', "{},", "{}]}"),
    "49 MB of fenced findings": lambda: filled('Here:\n```json\n{"findings": [', '{"title":"a"},', "{}]}\n```"),
    "49 MB of rdjsonl": lambda: filled("", '{"message": "The call has no timeout", "location": {"path": "a.py"}}\n'),
    "49 MB of YAML": lambda: filled("findings:\n", "- title: a\n  path: a.py\n  line: 1\n"),
    "49 MB of concerns": lambda: filled("VERDICT: revise\nCONCERNS:\n", "- The call has no timeout, so it can hang\n"),
    "101 deep": lambda: '{"findings": [], "a": ' + "[" * 100 + "]" * 100 + "}",
    "49 MB of brackets": lambda: filled("", "["),
    "diff of 10,001 files": lambda: diff(10_001),
    "diff of 900,000 files": lambda: diff(900_000),
}


def measure(name):
    raw = (WITHIN | BEYOND)[name]()
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    started = time.process_time()
    try:
        read = parse_diff(raw, Limits()) if name.startswith("diff") else read_report(raw, Limits()).findings
        result = f"{len(read):,} read"
    except Refusal as refusal:
        result = refusal.code
    seconds = time.process_time() - started
    if name in WITHIN:
        started = time.process_time()
        json.loads(raw)
        result += f", {seconds / (time.process_time() - started):.0f} times json.loads"
    print(f"{name:28} {seconds:6.2f} s  {result}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1])
    else:
        for case in WITHIN | BEYOND:
            subprocess.run([sys.executable, "-m", "tests.benchmarks.reports", case], check=True)
