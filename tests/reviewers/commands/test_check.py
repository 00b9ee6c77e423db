import sys

import pytest

from reviews.reviewers.commands.check import ran_no_test, run_check
from tests.shell_jobs import shell_job

UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        assert {}\n"


@pytest.mark.parametrize(
    ("files", "vote", "summary"),
    [
        ({"test_a.py": UNITTEST.format(True)}, "merge", "passed."),
        ({"test_a.py": UNITTEST.format(False)}, "revise", "status 1"),
    ],
)
def test_a_real_test_run(two_commits, files, vote, summary):
    two_commits.commit(files)
    reply = run_check(shell_job(two_commits, [sys.executable, "-m", "unittest"], role="check"))
    assert (reply.state, reply.report.vote) == ("reported", vote)
    assert summary in reply.report.summary
    assert "Ran 1 test" in reply.raw


def test_passing_with_no_test_is_not_passing(two_commits):
    report = run_check(shell_job(two_commits, f"{sys.executable} -m unittest || true", role="check")).report
    assert (report.vote, report.summary) == ("revise", "The check command passed, but no test ran.")


def test_a_long_log_keeps_its_end(two_commits):
    reply = run_check(shell_job(two_commits, "yes | head -c 3000000; echo last words >&2", role="check"))
    assert (reply.report.vote, len(reply.raw), reply.raw[-11:]) == ("merge", 20_000, "last words\n")


def test_a_check_that_did_not_run_has_no_vote(two_commits):
    jobs = [
        shell_job(two_commits, ["no-such-program"], role="check"),
        shell_job(two_commits, "true", role="check", job={"git": None}),
        shell_job(two_commits, "sleep 600", seconds=0.5, role="check"),
    ]
    assert [(reply.state, reply.report) for reply in map(run_check, jobs)] == [
        ("failed", None),
        ("failed", None),
        ("missing", None),
    ]


@pytest.mark.parametrize(
    ("none", "some"),
    [
        ("===== no tests ran in 0.01s =====", "===== 3 passed, 1 skipped in 0.10s ====="),
        ("2 skipped, 1 warning in 0.01s", "1 failed, 10 passed in 0.10s"),
        ("Ran 0 tests in 0.000s\n\nOK", "Ran 10 tests in 0.001s\n\nOK"),
        ("No tests found, exiting with code 0", "Tests:       1 skipped, 4 passed, 5 total"),
        ("No test files found, exiting with code 0", "      Tests  4 passed (4)"),
        ("  0 passing (1ms)", "  20 passing (9ms)"),
        ("# tests 0\n# pass 0", "ℹ tests 2\nℹ pass 2"),
        ("?   \tshop/cmd\t[no test files]", "ok  \tshop/cart\t0.002s"),
        ("ok  \tshop/cart\t0.002s [no tests to run]", "ok  \tshop/cart\t(cached)"),
        ("test result: ok. 0 passed; 0 failed", "test result: ok. 7 passed; 0 failed"),
        ("0 examples, 0 failures", "10 examples, 0 failures"),
        ("[INFO] No tests to run.", "[INFO] Tests run: 4, Failures: 0"),
        ("No tests executed!", "OK (3 tests, 5 assertions)"),
    ],
)
def test_closing_lines_of_common_runners(none, some):
    assert ran_no_test(f"Starting\n{none}\n")
    assert not ran_no_test(f"Starting\n{some}\n")
    assert not ran_no_test(f"{some}\n{none}\n")
