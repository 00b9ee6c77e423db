import pytest

from reviews.reviewers.scan import scan_change
from reviews.rules.changes.diff import parse_diff, render_diff, whole_file
from reviews.rules.changes.files import FileTable, describe
from tests.histories import Histories


@pytest.fixture(scope="session")
def histories(tmp_path_factory):
    return Histories(tmp_path_factory.mktemp("scanned"))


@pytest.fixture
def scan_diff():
    def run(diff, git=None, base="", head=""):
        diffs = parse_diff(diff)
        return scan_change(diffs, [describe(file, FileTable()) for file in diffs], git, base, head)

    return run


@pytest.fixture
def scan(histories, scan_diff):
    """The findings on a change of one or more commits."""

    def run(*commits, base=None):
        first, *_, last = histories.commit(base or {}, *commits)
        return scan_diff(histories.diff(first, last), histories.git, first, last).findings

    return run


@pytest.fixture
def scan_text(scan_diff):
    """The findings on a bare diff that adds one file."""
    return lambda path, text: scan_diff(render_diff([whole_file(path, text)])).findings
