"""What every round looks for, whoever its reviewers are. A scan is not reading."""

from reviews.reviewers.builtin import masked
from reviews.reviewers.scan import conflicts, data_files, history, script_imports, secrets
from reviews.reviewers.scan.texts import Scan, Unfinished
from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile
from reviews.rules.record.report import Observation, Report
from reviews.rules.text import counted
from reviews.rules.vocabulary import SCANNER, Severity
from reviews.sources.git import Git

_MOST_FINDINGS = 500


def scan_change(diffs: list[FileDiff], files: list[ChangedFile], git: Git | None, base: str, head: str) -> Report:
    """Raises where git fails. A scan that passes its bounds reports a blocker that says so."""
    scan = Scan(diffs, files, git, base, head)
    found: list[Observation] = []
    try:
        for text in scan.texts():
            markers = list(conflicts.markers(text))
            found += [*secrets.at_head(scan, text), *(markers or data_files.broken(scan, text))]
        if git:
            found += script_imports.broken(scan, git)
            for observation in history.secrets_left(scan, git):
                found.append(observation)
    except Unfinished as cause:
        found.append(_unfinished(str(cause)))
    found.sort(key=lambda seen: (seen.severity.rank, not seen.absent_on_base, seen.path or "", seen.line or 0))
    summary = [f"Scanned {counted(len(files), 'file')}."]
    if not git:
        summary.append("Without a repository, only the lines of the diff were scanned.")
    if len(found) > _MOST_FINDINGS:
        summary.append(f"Of {len(found):,} findings, the {_MOST_FINDINGS} most severe are listed.")
    findings = [masked(seen).model_copy(update={"index": index}) for index, seen in enumerate(found[:_MOST_FINDINGS])]
    return Report(reviewer=SCANNER, analyser=True, revision=head, summary=" ".join(summary), findings=findings)


def _unfinished(cause: str) -> Observation:
    return Observation(
        rule="scan-incomplete",
        title="The scan for secrets and broken files did not finish",
        detail=cause,
        fix="Split or squash the change, or have a lead settle this after scanning it another way.",
        severity=Severity.BLOCKER,
        category="correctness",
        absent_on_base=True,
    )
