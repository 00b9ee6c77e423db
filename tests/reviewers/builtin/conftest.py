import time
from textwrap import dedent

import pytest

from reviews.reviewers.builtin import run_builtin
from reviews.reviewers.job import Job
from reviews.rules.policy.reviewer import Reviewer
from tests.histories import Histories


def _dedented(files):
    return {path: dedent(text).lstrip("\n") if isinstance(text, str) else text for path, text in files.items()}


@pytest.fixture(scope="session")
def histories(tmp_path_factory):
    return Histories(tmp_path_factory.mktemp("reviewed"))


@pytest.fixture
def job_for(histories):
    """Commits a base and a head, and makes a builtin's job on them."""

    def make(builtin, head, base=None, **packet_fields):
        packet = histories.packet(*histories.commit(_dedented(base or {}), _dedented(head)), **packet_fields)
        return Job(Reviewer(name=builtin, builtin=builtin), packet, histories.git, time.monotonic() + 60)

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


@pytest.fixture
def check_each(review):
    """Reviews a table of (head, base, expected) as one change, with a folder for each row."""

    def check(builtin, rows, shown=lambda seen: f"{seen.rule} {seen.severity}"):
        rows = list(rows)
        head, base = (
            {f"row{number}/{path}": text for number, row in enumerate(rows) for path, text in row[side].items()}
            for side in (0, 1)
        )
        reply = review(builtin, head, base)
        for number, (files, _, expected) in enumerate(rows):
            findings = [seen for seen in reply.report.findings if seen.path.startswith(f"row{number}/")]
            assert [shown(seen) for seen in findings] == expected, files
        return {path.partition("/")[2] for path in head if path not in reply.read}

    return check
