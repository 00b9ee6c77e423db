"""Taking a fixer's commits out of its scratch copy."""

import os

from reviews.errors import Refusal
from reviews.reviewers.commands.process import Runner
from reviews.reviewers.commands.scratch import PLAIN_GIT, run_git
from reviews.reviewers.job import Job
from reviews.sources.git import Git

_FETCH = (
    *("-c", f"core.hooksPath={os.devnull}", "-c", "protocol.file.allow=always", "-c", "fetch.writeCommitGraph=false"),
    *(
        "fetch",
        "--quiet",
        "--no-write-fetch-head",
        "--no-tags",
        "--no-prune",
        "--no-auto-gc",
        "--no-recurse-submodules",
    ),
)


def collect_commits(job: Job, runner: Runner) -> str:
    """Put its commits on `job.fix_ref` and return the last, or "" if it changed nothing."""
    if not job.git or not job.reviewer.checkout:
        raise Refusal("no_checkout", "A fixer needs a checkout to commit in.")
    # Named outright, or git would look upwards for a repository if the fixer has removed this one.
    copy = Git(runner.folder)
    located = PLAIN_GIT | {"GIT_DIR": str(runner.folder / ".git"), "GIT_WORK_TREE": str(runner.folder)}
    if copy.run("ls-files", "--unmerged", env=located):
        raise Refusal("bad_fix", "It left merge conflicts unresolved.")
    run_git(runner, "add", "--update")
    if copy.run("diff-index", "--cached", "--name-only", "HEAD", env=located):
        run_git(runner, "commit", "--quiet", "--message", "Address review findings")
    new_head = copy.run("rev-parse", "--verify", "HEAD^{commit}", env=located).decode().strip()
    head = job.git.find_commit(job.packet.head)
    if new_head == head:
        return ""
    if copy.attempt("merge-base", "--is-ancestor", head or "", new_head, env=located).returncode:
        raise Refusal("bad_fix", "It rewrote history: its commits do not descend from the reviewed head.")
    if not job.fix_ref.startswith("refs/") or job.fix_ref.startswith("refs/heads/"):
        raise Refusal("bad_fix", f"Its commits need a ref that is not a branch, and {job.fix_ref!r} is none.")
    job.git.run(*_FETCH, str(runner.folder), f"+HEAD:{job.fix_ref}")
    return new_head
