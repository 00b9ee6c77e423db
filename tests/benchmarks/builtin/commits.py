"""Real commits, and what the builtin reviewers would have raised on them."""

import argparse
import time
from pathlib import Path

from reviews.reviewers.builtin import run_builtin
from reviews.reviewers.job import Job, Reply
from reviews.reviewers.scan import scan_change
from reviews.rules.changes.diff import parse_diff
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.vocabulary import SCANNER
from reviews.sources.git import Git
from tests.repos import packet_for

BUILTINS = ("security", "correctness", "ghost_tests", "clean_code", SCANNER)


def parse_arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("repositories", nargs="+", type=Path, help="clones of the projects")
    parser.add_argument("--commits", type=int, default=10, help="from each repository")
    parser.add_argument("--skip", type=int, default=0, help="newest commits to leave out")
    parser.add_argument("--touching", default="*.py", help="only commits that change such a file")
    return parser.parse_args()


def merged_commits(arguments):
    """The newest commits of each default branch. A merge stands for its whole pull request."""
    for path in arguments.repositories:
        git = Git(path)
        log = ("log", "--first-parent", "--format=%H", f"-{arguments.commits}", f"--skip={arguments.skip}")
        for head in git.text(*log, "HEAD", "--", arguments.touching).split():
            yield git, git.find_commit(f"{head}^") or git.empty_tree(), head


def run(builtin, git, packet):
    if builtin == SCANNER:
        report = scan_change(parse_diff(packet.diff), packet.files, git, packet.base, packet.head)
        return Reply("reported", report=report, read=[])
    reply = run_builtin(Job(Reviewer(name=builtin, builtin=builtin), packet, git, time.monotonic() + 600))
    if not reply.report:
        raise SystemExit(f"{builtin} did not report on {packet.head} of {git.path}: {reply.cause}")
    return reply


def raised(reply, packet):
    """The observations that become findings: those in scope, and any blocker."""
    files = {file.path: file for file in packet.files}
    return [
        seen
        for seen in reply.report.findings
        if seen.absent_on_base
        or seen.severity == "blocker"
        or (seen.path in files and seen.line and files[seen.path].touches(seen.line, seen.end_line or seen.line))
    ]


def packets(arguments):
    for git, base, head in merged_commits(arguments):
        yield git, packet_for(git, base, head)
