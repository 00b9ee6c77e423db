"""The project's own check command, run in a scratch copy of the head."""

import re
from dataclasses import replace

from reviews.reviewers.commands.process import Ending, Runner
from reviews.reviewers.commands.replies import describe_exit, in_scratch_copy, masked, unfinished
from reviews.reviewers.job import Job, Reply
from reviews.rules.record.report import Report
from reviews.rules.text import without_colour
from reviews.rules.vocabulary import AssignmentState, Vote

_SEARCHED_BYTES = 2_000_000
_KEPT_CHARACTERS = 20_000


def _any_line(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"^[ \t=#ℹ]*+(?:{'|'.join(patterns)})", re.M)


_NONE_RAN = _any_line(
    r"no tests ran\b|(?:\d+ (?:skipped|deselected|warnings?),? )+in \d",  # pytest
    r"Ran 0 tests|NO TESTS RAN|Found 0 test\(s\)",  # unittest, Django
    r"No tests? (?:files |were )?found|Tests:? +\d+ skipped(?:, \d+ total| \(\d+\))",  # Jest, Vitest, CTest
    r"0 passing\b|tests 0$",  # Mocha, node --test
    r"(?:\?|ok)\s.{0,300}\[no test(?: files|s to run)\]",  # go test
    r"test result: ok\. 0 passed",  # cargo test
    r"0 examples, |0 (?:runs|tests), ",  # RSpec, Minitest, ExUnit
    r"(?:\[\w+\] )?(?:No tests to run|Tests are skipped|Tests run: 0,)",  # Maven
    r"No tests executed|No test is available",  # PHPUnit, dotnet test
)
_SOME_RAN = _any_line(
    r"(?:Tests:? +)?(?:\d+ \w+[, |]+){0,6}[1-9]\d* (?:passed|passing|xfailed|xpassed)\b",
    r"Ran [1-9]\d* tests? in|pass [1-9]",
    r"ok\s++\S++\s++(?:[\d.]+s|\(cached\))(?!.{0,300}\[no tests to run\])",
    r"test result: ok\. [1-9]",
    r"[1-9]\d* (?:examples?|runs?|tests?), |OK \([1-9]\d* tests?",
    r"(?:\[\w+\] )?Tests run: [1-9]|Passed! |100% tests passed",
)


def run_check(job: Job) -> Reply:
    """A check that ran has reported, whether or not it passed: its vote is merge or revise."""
    if not job.git:
        return Reply(AssignmentState.FAILED, cause="The check command needs a repository, and this change has none.")

    def work(runner: Runner) -> Reply:
        finished = runner.run(job.reviewer.command or [], _SEARCHED_BYTES, as_log=True)
        log = without_colour(finished.output).replace("\r\n", "\n")
        tail = masked(job, log[-2 * _KEPT_CHARACTERS :])[-_KEPT_CHARACTERS:]
        if finished.ending is not Ending.EXITED:
            return replace(unfinished(job, finished), raw=tail)
        if finished.code:
            report = Report(vote=Vote.REVISE, summary=f"The check command {describe_exit(finished.code)}.")
        elif ran_no_test(log):
            report = Report(vote=Vote.REVISE, summary="The check command passed, but no test ran.")
        else:
            report = Report(vote=Vote.MERGE, summary="The check command passed.")
        return Reply(AssignmentState.REPORTED, tail, report)

    return in_scratch_copy(job, work)


def ran_no_test(log: str) -> bool:
    """One runner says that it ran nothing, and no other says that it ran something."""
    return bool(_NONE_RAN.search(log)) and not _SOME_RAN.search(log)
