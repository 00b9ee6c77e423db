"""Jobs for command reviewers, and a look at what they leave behind."""

import os
import time

from reviews.config import Config
from reviews.reviewers.commands.confinement import why_unconfined
from reviews.reviewers.job import Job
from reviews.rules.policy.reviewer import Reviewer
from tests.repos import packet_for

CLEAN = """echo '{"findings": []}'"""
CONFINED = not why_unconfined(Config())


def shell_job(repo, script, seconds=30, job=None, **reviewer):
    """A job on the repository's last commit. `script` is shell text, or a command."""
    command = ["sh", "-c", script] if isinstance(script, str) else script
    fields = {"git": repo.git, "packet": packet_for(repo.git, repo.run("rev-parse", "HEAD~"), repo.head)} | (job or {})
    return Job(Reviewer(name="tool", command=command, **reviewer), deadline=time.monotonic() + seconds, **fields)


def is_running(pid):
    try:
        os.kill(int(pid), 0)
        with open(f"/proc/{int(pid)}/stat") as stat:
            return stat.read().rpartition(") ")[2][0] != "Z"
    except ProcessLookupError:
        return False
    except FileNotFoundError:
        return not os.path.isdir("/proc/self")


def eventually(condition, seconds=20):
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.02)
    return condition()
