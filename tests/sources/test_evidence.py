import pytest

from reviews.rules.changes.files import FileTable
from reviews.rules.record.report import Report, Ruling
from reviews.sources.evidence import EvidenceChecker
from tests.repos import packet_for

RULINGS = {
    "I could not reproduce it.": "uncertain",
    "": "uncertain",
    "It is fine in app.py, and the tests pass.": "uncertain",
    "See app.py:90.": "uncertain",
    "See app.py:2 and gone.py:1.": "uncertain",
    "test_never_written covers it.": "uncertain",
    "tests/test_app.py::test_never_written passes.": "uncertain",
    "There is a test_app.py.": "uncertain",
    "src/app.py:2 sets the timeout.": "unfounded",
    "`app.py`, line 2, sets it.": "unfounded",
    "Lines 1-2 of `src/app.py` set it.": "unfounded",
    "Makefile:1 runs it.": "unfounded",
    "I ran tests/test_app.py::test_times_out, and it passes.": "unfounded",
    "`test_times_out` covers it.": "unfounded",
    "`app.test.js > gives up in time` passes.": "unfounded",
}


@pytest.fixture
def checker(repo):
    base = repo.commit({"tests/test_app.py": "def test_times_out():\n    ...\n", "Makefile": "all:\n"})
    head = repo.commit({"src/app.py": "a = 1\ntimeout = 5\n", "app.test.js": "it('gives up in time', f)\n"})
    return EvidenceChecker(repo.git, packet_for(repo.git, base, head), FileTable(), [])


def test_unfounded_needs_a_place_or_a_test_that_is_there(checker):
    rulings = [Ruling(finding="i1-F1", ruling="unfounded", evidence=evidence) for evidence in RULINGS]
    checked = checker.checked(Report(rulings=rulings)).rulings
    assert {evidence: one.ruling for evidence, one in zip(RULINGS, checked, strict=True)} == RULINGS
    assert "names no file and line, and no test" in checked[0].evidence
