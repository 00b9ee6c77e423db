"""Lists what the builtin reviewers raise on merged commits, so that each blocker and major can be labelled."""

from collections import Counter

from tests.benchmarks.builtin.commits import BUILTINS, packets, parse_arguments, raised, run


def main():
    commits, findings = Counter(), Counter()
    for git, packet in packets(parse_arguments(__doc__)):
        replies = [run(builtin, git, packet) for builtin in BUILTINS]
        found = [seen for reply in replies for seen in raised(reply, packet)]
        read = {path for reply in replies for path in reply.read}
        unread = [file.path for file in packet.files if file.changes_code and file.path not in read]
        place = f"{git.path} {packet.head[:10]}"
        for seen in found:
            print(f"{seen.severity}\t{seen.rule}\t{place} {seen.path}:{seen.line}\t{seen.title}\t{seen.evidence}")
        for path in unread:
            print(f"unread\t\t{place} {path}")
        for remark in (reply.report.summary for reply in replies if "not used" in reply.report.summary):
            print(f"remark\t\t{place} {remark}")
        findings.update(str(seen.severity) for seen in found)
        commits.update(
            {
                "in all": 1,
                "with a blocker or major": any(seen.severity.serious for seen in found),
                "with no finding": not found,
                "with unread code": bool(unread),
            }
        )
    print("Commits:", ", ".join(f"{count:d} {label}" for label, count in commits.items()))
    print("Findings:", ", ".join(f"{count} {severity}" for severity, count in findings.most_common()))


if __name__ == "__main__":
    main()
