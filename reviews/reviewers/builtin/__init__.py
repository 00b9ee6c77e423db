"""The four analysers that need no key. They read git objects, and never run the change's code."""

from pkgutil import resolve_name

from reviews.errors import Refusal, TooLarge
from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.job import Job, Reply
from reviews.reviewers.own_tools import Interrupted
from reviews.rules.record.report import Observation, Report
from reviews.rules.text import counted, listed, shorten
from reviews.rules.vocabulary import AssignmentState
from reviews.secrets.masking import mask, secrets_in

_ANALYSERS = {
    "security": ("python.security:analyse", "languages:security"),
    "correctness": ("python.correctness:analyse", "languages:correctness"),
    "clean_code": ("python.clean_code:analyse",),
    "ghost_tests": ("ghost_tests.lens:analyse",),
}
_NATIVE_FIELDS = {"reviewer", "revision", "summary", "findings"}


def run_builtin(job: Job) -> Reply:
    try:
        change = Change(job)
        change.keep_going()
        analysis = Analysis([], set())
        # Imported on use: a process that only opens rounds needs none of them.
        for name in _ANALYSERS[str(job.reviewer.builtin)]:
            analysis |= resolve_name(f"{__name__}.{name}")(change)
        report = _report(change, analysis)
    except Interrupted as interruption:
        return Reply(interruption.state, cause=str(interruption), read=[])
    except Refusal as refusal:
        return Reply(AssignmentState.FAILED, cause=refusal.message, read=[])
    except (OSError, RecursionError) as error:
        return Reply(AssignmentState.FAILED, cause=f"The analysis could not finish: {error}", read=[])
    raw = report.model_dump_json(include=_NATIVE_FIELDS, exclude_unset=True, exclude_none=True, indent=1)
    return Reply(AssignmentState.REPORTED, raw=raw, report=report, read=sorted(analysis.read))


def _report(change: Change, analysis: Analysis) -> Report:
    limit = change.job.config.limits.report_observations
    if len(analysis.observations) > limit:
        raise TooLarge("The number of observations", "report_observations", limit)
    ordered = sorted(analysis.observations, key=lambda seen: (seen.severity.rank, seen.path, seen.line or 0, seen.rule))
    findings = []
    for index, observation in enumerate(ordered):
        change.keep_going()
        findings.append(masked(observation).model_copy(update={"index": index}))
    summary = [f"Read {counted(len(analysis.read), 'file')}.", *analysis.remarks]
    if change.not_readable:
        summary.append(f"Too large, or in a form that cannot be read: {listed(change.not_readable)}.")
    return Report(
        reviewer=change.job.reviewer.name,
        analyser=True,
        revision=change.job.packet.head,
        summary=" ".join(summary),
        findings=findings,
    )


def masked(observation: Observation) -> Observation:
    """Masks before it shortens, since half a token is no longer recognised."""
    known = secrets_in(observation.evidence)
    limits = {"title": 200, "detail": 1_000, "evidence": 200, "fix": 500}
    texts = {name: shorten(mask(getattr(observation, name), known), limit) for name, limit in limits.items()}
    return observation.model_copy(update={name: text for name, text in texts.items() if text})
