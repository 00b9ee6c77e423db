import time
from textwrap import dedent

import pytest

from reviews.reviewers.builtin import run_builtin
from reviews.reviewers.job import Job
from reviews.rules.policy.reviewer import Reviewer
from tests.repos import packet_for


def _dedented(files):
    return {path: dedent(text).lstrip("\n") if isinstance(text, str) else text for path, text in files.items()}


@pytest.fixture
def job_for(repo):
    """Commits a base and a head, and makes a builtin's job on them."""

    def make(builtin, head, base=None, **packet_fields):
        first = repo.commit(_dedented(base or {}))
        packet = packet_for(repo.git, first, repo.commit(_dedented(head)), **packet_fields)
        return Job(Reviewer(name=builtin, builtin=builtin), packet, repo.git, time.monotonic() + 60)

    return make


@pytest.fixture
def review(job_for):
    def run(*args, **kwargs):
        reply = run_builtin(job_for(*args, **kwargs))
        assert reply.state == "reported", reply.cause
        return reply

    return run


@pytest.fixture
def found(review):
    """The rule and severity of each observation."""
    return lambda *args: [f"{seen.rule} {seen.severity}" for seen in review(*args).report.findings]
