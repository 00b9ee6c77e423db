"""What becomes of a command's run when it gives no report, and what is hidden in all that it printed."""

import re
import signal
import time
from collections.abc import Callable
from dataclasses import replace

from reviews.errors import Refusal
from reviews.formats.reports import too_long
from reviews.keys import known_keys
from reviews.reviewers.commands.process import Ending, Finished, Runner
from reviews.reviewers.commands.scratch import scratch_copy
from reviews.reviewers.job import Job, Reply
from reviews.reviewers.own_tools import Interrupted
from reviews.rules.record.report import Usage
from reviews.rules.text import shorten, without_colour
from reviews.rules.vocabulary import AssignmentState
from reviews.secrets.masking import mask

_KEPT_OF_A_FLOOD = 100_000
_GIST_LINES = 6
_GIST_WIDTH = 250
# A frame of Node's or Java's, or of Python's with the source below it; and a line that only points.
_FRAME = re.compile(r'^[ \t]+(?:at \S.*|File ".*", line \d+.*(?:\n {4}.*)*|[\^~]+)$', re.M)
_NAMES_A_FAULT = re.compile(
    r"\b\w*(?:Error|Exception)\b|\b(?:ERROR|FATAL|panicked)\b|^(?i:error|fatal|panic|cause|\"message\":)"
)


def in_scratch_copy(job: Job, work: Callable[[Runner], Reply]) -> Reply:
    """The reply of `work`, timed. Whatever goes wrong around it is a reply too."""
    started = time.monotonic()
    try:
        with scratch_copy(job) as runner:
            reply = work(runner)
    except Interrupted as interruption:
        reply = Reply(interruption.state, cause=str(interruption))
    except Refusal as refusal:
        reply = Reply(AssignmentState.FAILED, cause=refusal.message)
    except OSError as error:
        reply = Reply(AssignmentState.FAILED, cause=f"Its scratch copy could not be used: {error}")
    usage = (reply.report and reply.report.usage) or Usage()
    measured = {"seconds": time.monotonic() - started, "family": job.reviewer.family or None}
    return replace(reply, cause=masked(job, reply.cause), usage=usage.model_copy(update=measured))


def masked(job: Job, text: str) -> str:
    """Without the ledger's keys, the values of the reviewer's `env`, or any secret that is recognised."""
    return text and mask(text, known_keys(job.config, job.reviewer.secret_env))


def reply_of(job: Job, finished: Finished, state: AssignmentState, cause: str = "") -> Reply:
    errors = masked(job, without_colour(finished.errors))
    if cause and errors.strip():
        cause = f"{cause} Standard error: {gist(errors)}"
    return Reply(state, masked(job, finished.output), cause=cause, stderr=errors)


def unfinished(job: Job, finished: Finished) -> Reply:
    """The reply for a program that did not exit by itself."""
    if finished.ending is Ending.NOT_STARTED:
        program = (job.reviewer.command or [""])[0]
        hint = " Give the program and each argument as separate items of the list." if " " in program else ""
        return Reply(AssignmentState.FAILED, cause=f"{program!r} could not be started: {finished.errors}.{hint}")
    if finished.ending is Ending.FLOODED:
        start = replace(finished, output=finished.output[:_KEPT_OF_A_FLOOD])
        return reply_of(job, start, AssignmentState.MALFORMED, str(too_long(job.config.limits)))
    if finished.ending is Ending.STOPPED:
        return reply_of(job, finished, AssignmentState.MISSING, "It was stopped before it finished.")
    return reply_of(job, finished, AssignmentState.MISSING, "It timed out: it had not finished at its deadline.")


def describe_exit(code: int) -> str:
    return f"exited with status {code}" if code >= 0 else f"was ended by signal {-code} ({signal.strsignal(-code)})"


def gist(errors: str) -> str:
    """The lines that say what went wrong. Node, Go and Java put them before the stack, and Python after it."""
    lines = [line.strip() for line in _FRAME.sub("", errors).splitlines() if line.strip()]
    faults = [number for number, line in enumerate(lines) if _NAMES_A_FAULT.search(line[:_GIST_WIDTH])]
    last = len(lines) - 1
    by_worth = dict.fromkeys([*faults[:1], *faults[-1:], last, 0, *faults[1:2], *range(last, 0, -1)])
    chosen = sorted(list(by_worth)[:_GIST_LINES]) if lines else []
    return "\n".join(shorten(lines[number], _GIST_WIDTH) for number in chosen)
