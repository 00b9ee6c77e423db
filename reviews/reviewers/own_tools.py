"""Running ruff and git within a deadline. They are our own tools, so they need no watchdog as commands do."""

import subprocess
from pathlib import Path

from reviews.reviewers.job import Job
from reviews.rules.vocabulary import AssignmentState

_POLL_SECONDS = 0.05


class Interrupted(Exception):
    def __init__(self, state: AssignmentState, cause: str) -> None:
        super().__init__(cause)
        self.state = state


def keep_going(job: Job) -> None:
    if job.stop.is_set():
        raise Interrupted(AssignmentState.MISSING, "It was stopped before it finished.")
    if not job.seconds_left:
        raise Interrupted(AssignmentState.MISSING, "It did not finish before its deadline.")


def run(job: Job, command: list[str], folder: Path, env: dict[str, str]) -> subprocess.CompletedProcess[bytes]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as process:
        try:
            while True:
                keep_going(job)
                try:
                    output, errors = process.communicate(timeout=_POLL_SECONDS)
                except subprocess.TimeoutExpired:
                    continue
                return subprocess.CompletedProcess(command, process.returncode, output, errors)
        finally:
            process.kill()
