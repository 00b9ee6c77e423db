"""Any program as a reviewer: its brief on standard input, its report on standard output."""

import re
import signal
from dataclasses import replace

from reviews.errors import FailedReport, MalformedReport, Refusal
from reviews.formats.reports import read_report
from reviews.keys import known_keys
from reviews.reviewers.commands.fixer import collect_commits
from reviews.reviewers.commands.linters.calls import calls_in, wrapped_calls
from reviews.reviewers.commands.linters.linting import Linting, plan_linting
from reviews.reviewers.commands.linters.tools import lent_folder, run_tool
from reviews.reviewers.commands.process import Ending, Finished, Runner
from reviews.reviewers.commands.replies import describe_exit, in_scratch_copy, reply_of, unfinished
from reviews.reviewers.commands.tidying import without_keys, without_scratch_folder
from reviews.reviewers.job import Job, Reply
from reviews.rules.record.report import Report
from reviews.rules.text import listed
from reviews.rules.vocabulary import AssignmentState, Role

# Go and Cargo also say what they fetch, and what they think of the manifest.
_SAYS_NOTHING = re.compile(r"\s*+(?:\[\s*\]|(?:(?:go: downloading|warning: |note: |Success: ).*\s*+)*+)\s*")


def run_command(job: Job, brief: str) -> Reply:
    return run_tool(job, lambda its: _run_linted(its, "")) if job.reviewer.tool else _run_linted(job, brief)


def _run_linted(job: Job, brief: str) -> Reply:
    calls = calls_in(job.reviewer.command or []) if job.reviewer.role is Role.REVIEWER else []
    linting = plan_linting(job, calls)
    reply = _run(job, brief, linting)
    # Only its report shows which linter a wrapper runs. If the change has touched that one's settings, it runs again.
    if calls and reply.report and (wrapped := wrapped_calls(calls, reply.report)):
        known = plan_linting(job, calls + wrapped)
        return _run(job, brief, known) if known.edits != linting.edits else reply
    return reply


def _run(job: Job, brief: str, linting: Linting) -> Reply:
    def work(runner: Runner) -> Reply:
        runner = linting.apply(runner)
        if lent := lent_folder(job):
            (runner.folder / lent.name).symlink_to(lent)
        as_log = (
            any(call.linter and call.linter.both_streams for call in linting.calls) and job.reviewer.silent_when_clean
        )
        finished = runner.run(job.reviewer.command or [], job.config.limits.report_bytes, brief, as_log)
        if finished.ending is not Ending.EXITED:
            return unfinished(job, finished)
        if job.reviewer.role is Role.FIXER:
            return _fixed(job, finished, runner)
        reply = _reported(job, finished, runner)
        if reply.report:
            read = linting.files_read(reply.report, runner)
            return replace(reply, report=linting.as_of_head(reply.report, runner.folder), read=read)
        restored = listed(sorted(linting.from_base | linting.patched))
        return replace(reply, cause=f"With {restored} as on the base: {reply.cause}") if restored else reply

    return in_scratch_copy(job, work)


def _reported(job: Job, finished: Finished, runner: Runner) -> Reply:
    exited = f"It {describe_exit(finished.code)}."
    # A list with one finding a line looks whole wherever it was cut.
    if finished.code < 0 or finished.code in (128 + signal.SIGKILL, 128 + signal.SIGTERM):
        return reply_of(job, finished, AssignmentState.FAILED, exited)
    if job.reviewer.silent_when_clean and not finished.code and _SAYS_NOTHING.fullmatch(finished.output):
        return _with_report(job, finished, Report(analyser=True))
    try:
        report = read_report(finished.output, job.config.limits, job.reviewer.role)
    except Refusal as refusal:
        if not finished.code and not isinstance(refusal, FailedReport):
            return reply_of(job, finished, AssignmentState.MALFORMED, refusal.message)
        causes = [exited if finished.code else "", refusal.message if finished.output.strip() else ""]
        return reply_of(job, finished, AssignmentState.FAILED, " ".join(causes).strip())
    only_suppressed = finished.code == 1 and any(entry.in_source for entry in report.skipped)
    if finished.code and not (report.findings or only_suppressed):
        return reply_of(job, finished, AssignmentState.FAILED, f"{exited} Its report holds no observation.")
    return _with_report(job, finished, without_scratch_folder(report, runner.folder))


def _fixed(job: Job, finished: Finished, runner: Runner) -> Reply:
    if finished.code:
        return reply_of(job, finished, AssignmentState.FAILED, f"It {describe_exit(finished.code)}.")
    try:
        try:
            report = read_report(finished.output, job.config.limits, Role.FIXER)
        except MalformedReport:
            report = Report()
        return replace(_with_report(job, finished, report), new_head=collect_commits(job, runner))
    except Refusal as refusal:
        return reply_of(job, finished, AssignmentState.FAILED, refusal.message)


def _with_report(job: Job, finished: Finished, report: Report) -> Reply:
    report = without_keys(report, known_keys(job.config, job.reviewer.secret_env))
    return replace(reply_of(job, finished, AssignmentState.REPORTED), report=report)
