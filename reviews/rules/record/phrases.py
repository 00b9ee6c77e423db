"""Parts of a record in words, the same in the terminal, on pages and in exports."""

from reviews.rules import labels
from reviews.rules.record.packet import FindingBrief
from reviews.rules.record.record import AssignmentRecord, FindingRecord, RoundRecord, Source, Telemetry
from reviews.rules.record.report import Evidence, Observation, Report
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import ActorKind, CiState, RulingKind, Stage, Vote


def seat_line(record: RoundRecord) -> str:
    cause = " ".join(record.void.reason.split()) if record.void else ""
    return f"seat: {record.seat}" + (f" — VOID ({cause})" if record.void else "")


def place(seen: FindingBrief | Observation) -> str:
    if not seen.path:
        return "the change as a whole"
    last = f"-{seen.end_line}" if seen.line and seen.end_line and seen.end_line != seen.line else ""
    return f"{seen.path}:{seen.line}{last}" if seen.line else seen.path


def panel_size(record: RoundRecord) -> int:
    return len({a.reviewer for a in record.assignments if a.stage in (Stage.REVIEW, Stage.SIMPLIFY) and not a.trial})


def agreement(finding: FindingRecord, panel: int) -> str:
    if finding.trial:
        return "on trial"
    families = (
        f", {counted(finding.families, 'model family', 'model families')}"
        if finding.agreement > 1 and finding.families
        else ""
    )
    return f"{finding.agreement} of {max(panel, finding.agreement)}{families}" + (
        "" if finding.independent else ", not independent"
    )


def who(name: str, kind: ActorKind | None, *, author: bool = False) -> str:
    """A name, with all that says it was not an independent person."""
    kinds = {ActorKind.SCRIPT: "a script", ActorKind.AGENT: "a coding agent", ActorKind.BOT: "a bot"}
    marks = [*([kinds[kind]] if kind in kinds else []), *(["the change's author"] if author else [])]
    return f"{name} ({', '.join(marks)})" if marks else name


def decider(finding: FindingRecord) -> str:
    return who(finding.decided_by, finding.decided_by_kind, author=finding.decided_by_author)


def amendment(finding: FindingRecord) -> str:
    """Who gave it another disposition than the one proposed, and why."""
    if not (finding.proposed and finding.disposition) or finding.disposition is finding.proposed:
        return ""
    routes = f"from “{labels.ROUTES[finding.proposed]}” to “{labels.ROUTES[finding.disposition]}”"
    return f"{decider(finding)} changed it {routes}. {finding.decision_reason}".strip()


def known(finding: FindingRecord) -> str:
    """Where it was raised before, and what was decided there."""
    if not (earlier := finding.known):
        return ""
    by = (
        "the policy"
        if earlier.by_kind is ActorKind.LEDGER
        else who(earlier.by, earlier.by_kind, author=earlier.by_author)
    )
    said = f"Known as {earlier.seat} {earlier.finding}, where {by} decided “{labels.ROUTES[earlier.disposition]}”."
    return f"{said} {earlier.reason}".strip()


def let_pass(record: RoundRecord) -> str:
    return "signed off" if record.is_sign_off else "overridden"


def reopened(key: str, route: str, stale: list[int]) -> str:
    rounds = f"The verdict of round {stale[-1]} is now stale." if stale else ""
    return f"{key} is open again, as “{labels.ROUTES[route]}”. {rounds}".strip()


def goes_without_saying(finding: FindingRecord) -> bool:
    """Whether the reason for its proposal only repeats its scope or its ruling."""
    return finding.proposal_reason.endswith((" scope.", "ruled it valid.", "ruled it unfounded.", "refuted it."))


def verification(finding: FindingRecord) -> str:
    """What came of the verifier's attempt, to stand before its evidence."""
    said = {
        RulingKind.VALID: "confirmed it",
        RulingKind.UNFOUNDED: "refuted it",
        RulingKind.UNCERTAIN: "could not tell",
    }
    return f"The verifier {said[finding.verification.ruling]}" if finding.verification else ""


def other_words(finding: FindingRecord) -> list[Source]:
    """The members that do not just repeat the finding, so that the join hides nothing that they said."""
    distinct = {(source.title, source.detail, source.fix): source for source in reversed(finding.sources)}
    distinct.pop((finding.title, finding.detail, finding.fix), None)
    return list(reversed(distinct.values()))


def scope(finding: FindingRecord) -> str:
    if finding.doubt and any(source.unlocated_because for source in finding.sources):
        return "place unknown, so taken as in scope"
    return "in scope" if finding.in_scope else "out of scope"


def no_criteria(record: RoundRecord) -> str:
    """Said where a reader could take it that criteria were checked."""
    checks_them = record.policy.gate.enabled or record.policy.takes_votes or record.policy.references_only
    return "There were no acceptance criteria to check." if checks_them and not record.opening.criteria else ""


def grades(report: Report) -> str:
    """What a reviewer said of the change as a whole, beside its vote."""
    parts = [
        f"{layer.replace('_', ' ')} tests {grade.replace('_', ' ')}" for layer, grade in report.test_quality.items()
    ]
    if report.coverage_plausible is not None:
        parts.append(f"the claimed coverage is {'' if report.coverage_plausible else 'not '}plausible")
    if report.scope_overflow:
        parts.append(f"no criterion accounts for {listed(report.scope_overflow)}")
    return ", ".join([*parts, *([f"confidence {report.confidence} of 10"] if parts and report.confidence else [])])


def what_it_did(assignment: AssignmentRecord, observations: int | None = None) -> str:
    """What an assignment came to, in a few words. A clean report and an absent one never read alike.

    Give the number of `observations` where the report was loaded without them.
    """
    report = assignment.report
    if not assignment.reported or report is None:
        return assignment.cause
    if assignment.stage is Stage.CHECK:
        return "passed" if report.vote is Vote.MERGE else report.summary
    if assignment.stage in (Stage.FIX, Stage.POLISH):
        return f"committed up to {assignment.new_head[:10]}" if assignment.new_head else "made no commit"
    if assignment.stage is Stage.SCORE:
        return counted(len(report.scores), "score")
    if assignment.stage in (Stage.VERIFY, Stage.ADJUDICATE):
        return counted(len(report.rulings), "ruling")
    raised = (len(report.findings) if observations is None else observations) - assignment.out_of_scope
    read = None if assignment.read is None or assignment.stage is Stage.SCAN else len(assignment.read)
    parts = [
        f"votes {report.vote}" if report.vote else "",
        counted(raised, "observation") if raised > 0 else "nothing to raise" if read != 0 else "",
        f"{assignment.out_of_scope:,} out of scope" if assignment.out_of_scope else "",
        f"{len(report.skipped):,} skipped" if report.skipped else "",
        "" if read is None else f"read {counted(read, 'file')}" if read else "read none of the changed files",
        assignment.usage.model or "",
        {"unused": "used no tool", "unavailable": "could not use tools"}.get(report.tools or "", ""),
        "reused" if assignment.reused else "",
        "void: sent back for retagging" if assignment.void else "",
        "on trial" if assignment.trial else "",
    ]
    return ", ".join(filter(None, parts))


def evidence(cited: Evidence) -> str:
    where = f"{cited.path}:{cited.line}" if cited.line else cited.path
    return ", ".join(filter(None, [cited.commit[:10], where, cited.test, cited.rationale]))


def usage(used: Telemetry) -> str:
    parts = [f"{used.seconds:.1f} s", counted(used.reviewers, "reviewer")]
    if used.tokens is not None or used.unmetered:
        parts.append("tokens unknown" if used.tokens is None else counted(used.tokens, "token"))
        parts.append("cost unknown" if used.cost is None else f"cost {used.cost:.4f}")
    partial = used.unpriced and used.cost is not None
    return ", ".join(parts) + (f" (without {listed(used.unpriced)})" if partial else "")


def ci(record: RoundRecord) -> str:
    """The project's check command counts as a check."""
    checks = {a.reviewer: a.report for a in record.in_stage(Stage.CHECK) if a.report}
    if record.opening.ci is not CiState.NONE:
        return record.opening.ci
    if not checks:
        return "none: the head has no checks"
    return CiState.PASSING if all(last.vote is Vote.MERGE for last in checks.values()) else CiState.FAILING


def reading(record: RoundRecord) -> str:
    read = record.opening.reading
    if read.since:
        return f"Reading was bounded to the change since {read.since[:10]}."
    return f"Everything was read again, because {read.whole_because}." if read.whole_because else ""
