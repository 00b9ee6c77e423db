"""Which of the changed files a report has read. A file that nothing vouches for is not among them."""

import posixpath
from collections.abc import Callable

from reviews.rules.globs import matches
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Packet
from reviews.rules.record.report import Report
from reviews.rules.vocabulary import Coverage, Role


def coverage_of(
    reviewer: Reviewer, report: Report, claimed: list[str] | None, packet: Packet, normalise: Callable[[str], str]
) -> dict[str, Coverage] | None:
    """None where it read all that the diff shows. `claimed` is what the ledger saw it being given, if it knows."""
    globs = reviewer.reads if reviewer.reads is not None else report.reads
    is_own = bool(reviewer.builtin) or reviewer.role is Role.SCAN
    must_show = report.analyser and globs is None and report.analysed is None and not is_own
    if claimed is None and globs is None and report.analysed is None and not report.unread and not must_show:
        return None
    earlier = [finding for finding in packet.prior_findings if finding.path]
    shown = [*(file.path for file in packet.files if not file.binary), *(finding.path or "" for finding in earlier)]
    deleted = {file.path for file in packet.files if file.status == "deleted"}
    unread = set(map(normalise, report.unread))
    analysed = None if report.analysed is None else set(map(normalise, report.analysed))
    reported_on = {seen.path for seen in report.findings}
    # What it has found a fault in before, it knows how to read.
    known_to_read = reported_on | {finding.path for finding in earlier if reviewer.name in finding.raised_by}
    suffixes = {posixpath.splitext(path)[1] for path in analysed or ()}

    def of(path: str) -> Coverage:
        if path in unread or (globs is not None and not matches(path, globs)):
            return Coverage.UNREAD
        if analysed is not None and path not in analysed and path not in reported_on:
            is_gone = path in deleted and (globs is not None or posixpath.splitext(path)[1] in suffixes)
            return Coverage.READ if is_gone else Coverage.UNREAD
        return Coverage.UNKNOWN if must_show and path not in known_to_read else Coverage.READ

    return {path: of(path) for path in (shown if claimed is None else claimed)}
