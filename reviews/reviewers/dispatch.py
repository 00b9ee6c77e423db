"""Running one job with whichever kind of reviewer it names."""

import logging

from reviews.errors import FailedReport, MalformedReport, Refusal
from reviews.formats.reports import read_report
from reviews.reviewers.job import Job, Reply
from reviews.reviewers.own_tools import Interrupted
from reviews.rules.limits import Limits
from reviews.rules.vocabulary import AssignmentState, Role
from reviews.secrets.masking import mask

log = logging.getLogger(__name__)
IMPORTED_ON_USE = [f"{__package__}.{name}" for name in ("builtin", "model", "briefing.related", "commands.command")]


def run_job(job: Job) -> Reply:
    """Never raises: whatever goes wrong with a reviewer is a fact of the round."""
    try:
        return _run(job)
    except Refusal as refusal:
        return Reply(AssignmentState.FAILED, cause=refusal.message)
    except Interrupted as interruption:
        return Reply(interruption.state, cause=str(interruption))
    except Exception as error:
        log.exception("The reviewer %s crashed", job.reviewer.name)
        return Reply(AssignmentState.FAILED, cause=f"It crashed: {type(error).__name__}: {error}")


def read_reply(raw: str, limits: Limits, role: Role = Role.REVIEWER) -> Reply:
    """A report that somebody hands in. One beyond the limits is refused, and not recorded."""
    try:
        return Reply(AssignmentState.REPORTED, raw, read_report(raw, limits, role))
    except MalformedReport as refusal:
        return Reply(AssignmentState.MALFORMED, raw, cause=refusal.message)
    except FailedReport as refusal:
        return Reply(AssignmentState.FAILED, raw, cause=refusal.message)


def _run(job: Job) -> Reply:
    # Each kind is imported when it is first needed, which keeps the command's start short.
    if job.reviewer.builtin:
        from reviews.reviewers.builtin import run_builtin

        return run_builtin(job)
    if job.reviewer.model:
        from reviews.reviewers.briefing.related import with_related
        from reviews.reviewers.model import run_model

        return run_model(with_related(job))
    if not job.reviewer.command:
        if job.on_forge is None:
            raise Refusal("needs_pull_request", "It comments on pull requests, and this change is not one.")
        return job.on_forge(job)
    return _run_command(job)


def _run_command(job: Job) -> Reply:
    from reviews.reviewers.briefing.briefs import write_brief
    from reviews.reviewers.briefing.related import with_related
    from reviews.reviewers.commands.check import run_check
    from reviews.reviewers.commands.command import run_command
    from reviews.reviewers.commands.linters.calls import calls_in
    from reviews.reviewers.commands.linters.tools import runs_code

    if not job.trusted and runs_code(job.reviewer):
        raise Refusal("fork_commands", "Commands do not run on a fork's change unless the repository opts in.")
    if job.reviewer.role is Role.CHECK:
        return run_check(job)
    is_linter = job.reviewer.analyser or any(call.linter for call in calls_in(job.reviewer.command or []))
    job = job if is_linter else with_related(job)
    return run_command(job, mask(write_brief(job)))
