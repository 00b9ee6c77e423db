"""Lists what the scan raises on merged commits, so that each blocker and major can be labelled."""

import statistics
import time

from reviews.reviewers.scan import scan_change
from reviews.rules.changes.diff import parse_diff
from tests.benchmarks.builtin.commits import packets, parse_arguments


def main():
    seconds, stopped = [], 0
    for git, packet in packets(parse_arguments(__doc__)):
        diffs, started = parse_diff(packet.diff), time.perf_counter()
        findings = scan_change(diffs, packet.files, git, packet.base, packet.head).findings
        seconds.append(time.perf_counter() - started)
        raised = [seen for seen in findings if seen.severity.serious and seen.absent_on_base]
        stopped += bool(raised)
        for seen in raised[:3]:
            print(
                seen.severity,
                git.path,
                packet.head[:10],
                f"{seen.path}:{seen.line}",
                seen.title,
                seen.evidence,
                sep="\t",
            )
    print(f"{stopped} of {len(seconds)} commits have a blocker or major in scope.")
    print(f"Seconds: median {statistics.median(seconds):.3f}, most {max(seconds):.2f}.")


if __name__ == "__main__":
    main()
