"""What a person's report must have, told beside the field while it can still be mended."""

from collections.abc import Iterator
from typing import Any

from reviews.reviewers.job import Job
from reviews.rules.changes.files import paths_of
from reviews.rules.changes.paths import PathMapper
from reviews.rules.deciding.locating import Files, Locator
from reviews.rules.policy.policy import Policy
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Role, Severity, Stage
from reviews.web.rounds.report_form import PartForm, ReportForm


def check_report(form: ReportForm, job: Job, policy: Policy, files: Files) -> None:
    locator = Locator(job.packet.files, PathMapper(paths_of(job.packet.files), files.names), files, ())
    for part in form.findings:
        if part.is_valid() and (finding := part.answer()):
            for field, message in _finding_faults(finding, policy, locator):
                part.add_error(field, message)
    stands_in = job.reviewer.lens == policy.later_rounds.regression_lens
    for row in form.sections.get("audit", ()):
        raisers = getattr(row.subject, "raised_by", ())
        if job.reviewer.role is Role.GATE or stands_in or job.reviewer.name in raisers:
            _need(row.form, "accepted", "Answer this. Without an answer, the round escalates.")
    if policy.takes_votes and job.stage is Stage.REVIEW:
        _need(form.whole, "vote", "This policy needs your vote.")


def _need(part: PartForm, field: str, message: str) -> None:
    if part.is_valid() and field not in part.answer():
        part.add_error(field, message)


def _finding_faults(finding: dict[str, Any], policy: Policy, locator: Locator) -> Iterator[tuple[str, str]]:
    if not finding.get("dissent"):
        if "severity" not in finding:
            yield "severity", "Choose how severe it is."
        if policy.tagging.classes and "class" not in finding:
            yield "class", "This policy needs a class for each finding."
        if policy.tagging.minors and finding.get("severity") == Severity.MINOR and "tag" not in finding:
            yield "tag", "This policy needs a tag on each minor."
    if "path" not in finding:
        yield from [("path", "A line needs its file.")] if "line" in finding else []
        return
    whole_file = Observation(title="", path=finding["path"], severity=Severity.MAJOR)
    if doubt := locator.locate(whole_file).unlocated_because:
        yield "path", doubt
    elif doubt := locator.locate(whole_file.model_copy(update={"line": finding.get("line")})).unlocated_because:
        yield "line", doubt
