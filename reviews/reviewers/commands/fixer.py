"""Taking a fixer's commits out of its scratch copy.

The fixer may have set git there to run anything, so git is confined there too, and the commits leave in a bundle.
"""

import os
from dataclasses import replace

from reviews.errors import Refusal
from reviews.reviewers.commands.process import Runner
from reviews.reviewers.commands.replies import gist, masked
from reviews.reviewers.commands.scratch import PLAIN_GIT
from reviews.reviewers.job import Job
from reviews.reviewers.own_tools import keep_going
from reviews.sources.git import GitError

_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_REWROTE = "It rewrote history: its commits do not descend from the reviewed head."


def collect_commits(job: Job, runner: Runner) -> str:
    """Put its commits on `job.fix_ref` and return the last, or "" if it changed nothing."""
    if not job.git or not job.reviewer.checkout:
        raise Refusal("no_checkout", "A fixer needs a checkout to commit in.")
    plain = replace(runner, environment=runner.environment | PLAIN_GIT)

    def in_copy(*args: str) -> str:
        finished = plain.run(["git", *_NO_HOOKS, *args], job.config.limits.diff_bytes)
        keep_going(job)
        if finished.code:
            raise GitError(f"git failed in its scratch copy: {gist(masked(job, finished.errors or finished.output))}")
        return finished.output.strip()

    changes = {line[:2] for line in in_copy("status", "--porcelain", "--untracked-files=no").splitlines()}
    if any("U" in change or change in ("AA", "DD") for change in changes):
        raise Refusal("bad_fix", "It left merge conflicts unresolved.")
    if changes:
        in_copy("commit", "--quiet", "--all", "--allow-empty", "--message", "Address review findings")
    head, new_head = job.git.find_commit(job.packet.head) or "", in_copy("rev-parse", "--verify", "HEAD^{commit}")
    if new_head == head:
        return ""
    if not in_copy("rev-list", "--max-count=1", "HEAD", f"^{head}", "--"):
        raise Refusal("bad_fix", _REWROTE)
    if not job.fix_ref.startswith("refs/") or job.fix_ref.startswith("refs/heads/"):
        raise Refusal("bad_fix", f"Its commits need a ref that is not a branch, and {job.fix_ref!r} is none.")
    bundle = runner.folder.parent / "fix.bundle"
    in_copy("bundle", "create", "--quiet", str(bundle), "HEAD", f"^{head}")
    if bundle.is_symlink() or not bundle.is_file():
        raise Refusal("bad_fix", "Its commits could not be taken out of its scratch copy.")
    new_head = job.git.text("bundle", "unbundle", str(bundle)).split()[0]
    if not job.git.is_ancestor(head, new_head):
        raise Refusal("bad_fix", _REWROTE)
    job.git.run("rev-list", "--objects", "--quiet", new_head, f"^{head}", "--")  # fails if an object is missing
    job.git.run(*_NO_HOOKS, "update-ref", job.fix_ref, new_head)
    return new_head
