"""Any program as a reviewer: its brief on standard input, its report on standard output."""

import signal
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from reviews.errors import FailedReport, MalformedReport, Refusal
from reviews.formats.reports import read_report, too_long
from reviews.reviewers.commands.fixer import collect_commits
from reviews.reviewers.commands.process import Ending, Finished, Runner
from reviews.reviewers.commands.scratch import Interrupted, scratch_copy
from reviews.reviewers.job import Job, Reply
from reviews.rules.record.report import Observation, Report, Usage
from reviews.rules.text import clean
from reviews.rules.vocabulary import AssignmentState, Role

_CAUSE_TAIL = 600
_KEPT_OF_A_FLOOD = 100_000


def run_command(job: Job, brief: str) -> Reply:
    def work(runner: Runner) -> Reply:
        finished = runner.run(job.reviewer.command or [], job.config.limits.report_bytes, stdin=brief)
        if finished.ending is not Ending.EXITED:
            return unfinished(job, finished)
        return _fixed(job, finished, runner) if job.reviewer.role is Role.FIXER else _reported(job, finished, runner)

    return in_scratch_copy(job, work)


def in_scratch_copy(job: Job, work: Callable[[Runner], Reply]) -> Reply:
    """The reply of `work`, timed. Whatever goes wrong around it is a reply too."""
    started = time.monotonic()
    try:
        with scratch_copy(job) as runner:
            reply = work(runner)
    except Interrupted as error:
        if error.finished.ending in (Ending.TIMED_OUT, Ending.STOPPED):
            reply = unfinished(job, error.finished)
        else:
            said = _tail(error.finished.output or error.finished.errors)
            reply = Reply(AssignmentState.FAILED, cause=f"git failed in its scratch copy: {said}")
    except (Refusal, OSError) as error:
        reply = Reply(AssignmentState.FAILED, cause=f"Its scratch copy could not be used: {error}")
    usage = (reply.report and reply.report.usage) or Usage()
    measured = {"seconds": time.monotonic() - started, "family": job.reviewer.family or None}
    return replace(reply, usage=usage.model_copy(update=measured))


def unfinished(job: Job, finished: Finished) -> Reply:
    """The reply for a program that did not exit by itself."""
    if finished.ending is Ending.NOT_STARTED:
        program = (job.reviewer.command or [""])[0]
        hint = " Give the program and each argument as separate items of the list." if " " in program else ""
        return Reply(AssignmentState.FAILED, cause=f"{program!r} could not be started: {finished.errors}.{hint}")
    if finished.ending is Ending.FLOODED:
        return Reply(
            AssignmentState.MALFORMED, finished.output[:_KEPT_OF_A_FLOOD], cause=str(too_long(job.config.limits))
        )
    if finished.ending is Ending.STOPPED:
        return _no_report(AssignmentState.MISSING, finished, "It was stopped before it finished.")
    return _no_report(AssignmentState.MISSING, finished, "It timed out: it had not finished at its deadline.")


def describe_exit(code: int) -> str:
    return f"exited with status {code}" if code >= 0 else f"was ended by signal {-code} ({signal.strsignal(-code)})"


def _reported(job: Job, finished: Finished, runner: Runner) -> Reply:
    exited = f"It {describe_exit(finished.code)}."
    # A list with one finding a line looks whole wherever it was cut.
    if finished.code < 0 or finished.code in (128 + signal.SIGKILL, 128 + signal.SIGTERM):
        return _no_report(AssignmentState.FAILED, finished, exited)
    try:
        report = read_report(finished.output, job.config.limits, job.reviewer.role)
    except Refusal as refusal:
        if not finished.code and not isinstance(refusal, FailedReport):
            return _no_report(AssignmentState.MALFORMED, finished, refusal.message)
        causes = [exited if finished.code else "", refusal.message if finished.output.strip() else ""]
        return _no_report(AssignmentState.FAILED, finished, " ".join(causes).strip())
    if finished.code and not report.findings:
        return _no_report(AssignmentState.FAILED, finished, f"{exited} Its report holds no observation.")
    return Reply(AssignmentState.REPORTED, finished.output, _without_folder(report, runner.folder))


def _fixed(job: Job, finished: Finished, runner: Runner) -> Reply:
    if finished.code:
        return _no_report(AssignmentState.FAILED, finished, f"It {describe_exit(finished.code)}.")
    try:
        try:
            report = read_report(finished.output, job.config.limits, Role.FIXER)
        except MalformedReport:
            report = Report()
        return Reply(AssignmentState.REPORTED, finished.output, report, new_head=collect_commits(job, runner))
    except Refusal as refusal:
        return _no_report(AssignmentState.FAILED, finished, refusal.message)


def _no_report(state: AssignmentState, finished: Finished, cause: str) -> Reply:
    errors = _tail(finished.errors)
    return Reply(state, finished.output, cause=f"{cause} Standard error: {errors}" if errors else cause)


def _tail(text: str) -> str:
    text = text.strip()
    return text if len(text) <= _CAUSE_TAIL else "…" + text[-_CAUSE_TAIL:]


def _without_folder(report: Report, folder: Path) -> Report:
    """The scratch copy has another name each time, and a finding must read the same in the next round."""
    prefixes = (f"{folder.as_uri()}/", f"{folder}/")

    def relative(observation: Observation) -> Observation:
        changes = {}
        for name in ("path", "title", "detail", "evidence", "fix"):
            text = getattr(observation, name) or ""
            if folder.parent.name in text:
                for prefix in prefixes:
                    text = text.replace(prefix, "")
                was_uri = name == "path" and (observation.path or "").startswith(prefixes[0])
                changes[name] = clean(unquote(text)) if was_uri else text or getattr(observation, name)
        return observation.model_copy(update=changes) if changes else observation

    return report.model_copy(update={"findings": [relative(observation) for observation in report.findings]})
