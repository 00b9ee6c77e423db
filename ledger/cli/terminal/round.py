"""A round as the commands print it: roster, audit, batch, and last the verdict, where the eye ends."""

from itertools import groupby

from ledger.cli.terminal.screen import Piece, Screen, mask
from reviews.rules import labels
from reviews.rules.deciding.assessment import last_gate_report
from reviews.rules.deciding.coverage import must_be_read
from reviews.rules.deciding.owed import with_earlier_owed
from reviews.rules.record import phrases
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.text import counted, listed, shorten
from reviews.rules.vocabulary import CriterionStatus, Outcome, RoundState, Route, Severity, Stage

SEVERITY_STYLES = {Severity.BLOCKER: "bold red", Severity.MAJOR: "yellow", Severity.MINOR: "cyan", Severity.NIT: "dim"}
_OUTCOME_STYLES = {Outcome.APPROVED: "bold green", Outcome.CHANGES_REQUESTED: "bold red"}
_AUDIT_MARKS = {
    "accepted": ("✓", "green"),
    "refused": ("✗", "red"),
    "unanswered": ("?", "yellow"),
    "settled": ("–", "dim"),
}


def print_round(record: RoundRecord) -> None:
    with Screen() as screen:
        span = f"{record.base[:10]}..{record.head[:10]}" if record.base else record.head[:10]
        retry = f", a retry of {record.retry_of}" if record.retry_of else ""
        screen.line(
            (f"Round {record.round} of {record.seat}", "bold"), f" in {record.repository} (id {record.id}{retry})"
        )
        tier = f", tier {record.tier}, risk {record.risk}" if record.tier else ""
        screen.line((f"{shorten(mask(record.opening.title), 70)} · {span} · policy {record.policy.name}{tier}", "dim"))
        for section in (_roster, _audit, _criteria, _batch, _verdict):
            section(screen, record)


def _roster(screen: Screen, record: RoundRecord) -> None:
    if record.assignments:
        screen.heading("Reviewers")
    rows: list[list[Piece]] = []
    for a in record.assignments:
        mark = ("✓", "green") if a.reported else ("✗", "red") if a.is_gap else ("·", "dim")
        name = a.reviewer + ("" if a.stage is Stage.REVIEW else f" ({a.stage})")
        rows.append(
            [mark, name, (a.state, "red" if a.is_gap else ""), (shorten(mask(phrases.what_it_did(a)), 300), "dim")]
        )
    screen.table(rows)
    for reason, skips in groupby(sorted(record.skipped, key=lambda skip: skip.reason), key=lambda skip: skip.reason):
        screen.paragraph(f"Skipped {', '.join(skip.name for skip in skips)}: {reason}", style="dim")
    if record.reports(Stage.REVIEW):
        _unread(screen, record)
    for note in (phrases.reading(record), *record.opening.notes):
        screen.paragraph(note, style="dim")


def _unread(screen: Screen, record: RoundRecord) -> None:
    needed = {file.path for file in record.opening.profile.files if must_be_read(file, record.surface)}
    source, others = ([path for path in record.unread if (path in needed) is wanted] for wanted in (True, False))
    if source:
        screen.paragraph(f"Not read, which forbids approval: {listed(source, 8)}.", style="yellow")
    if others:
        screen.paragraph(f"Not read, and needing no reader: {listed(others, 8)}.", style="dim")


def _audit(screen: Screen, record: RoundRecord) -> None:
    if record.audit:
        screen.heading("Audit of earlier findings")
    for entry in record.audit:
        screen.line(
            "  ",
            _AUDIT_MARKS[entry.status],
            f" {entry.finding}  ",
            (entry.status, _AUDIT_MARKS[entry.status][1]),
            f"  {entry.title}",
        )
        by = f"{', '.join(entry.answered_by)}: " if entry.answered_by else ""
        screen.paragraph(entry.note and by + entry.note, 6, "dim")


def _criteria(screen: Screen, record: RoundRecord) -> None:
    if (gate := last_gate_report(record)) and gate.summary.strip():
        screen.heading("The gate's rationale")
        screen.paragraph(gate.summary)
    if record.criteria:
        screen.heading("Acceptance criteria")
    for criterion in record.criteria:
        style = "green" if criterion.status is CriterionStatus.MET else "red"
        screen.line(f"  {criterion.number}. ", (criterion.status, style), f"  {criterion.text}")
        screen.paragraph(" ".join(filter(None, [phrases.evidence(criterion.evidence), criterion.note])), 6, "dim")


def _batch(screen: Screen, record: RoundRecord) -> None:
    panel, shown = phrases.panel_size(record), with_earlier_owed(record)
    for route in Route:
        findings = [finding for finding in shown if (finding.route or Route.FEATURE) is route]
        if findings:
            proposed = ", proposed" if any(finding.disposition is None for finding in findings) else ""
            only_comments = route is Route.FEATURE and record.outcome is Outcome.COMMENTED
            screen.heading(
                f"{'Majors, too few to block' if only_comments else labels.ROUTES[route]} ({len(findings):,}{proposed})"
            )
        for finding in findings:
            _finding(screen, finding, panel)


def _finding(screen: Screen, finding: FindingRecord, panel: int) -> None:
    severity = (finding.severity, SEVERITY_STYLES[finding.severity])
    lead = ("  ", (finding.id, "bold"), "  ", severity, "  ")
    facts = [phrases.place(finding), phrases.scope(finding), phrases.agreement(finding, panel)]
    if finding.route is Route.DROP:
        why = phrases.amendment(finding) or finding.decision_reason or finding.proposal_reason
        screen.line(*lead, finding.title, (f" · {' · '.join(facts)} · {why}", "dim"))
        if finding.verification:
            screen.paragraph(finding.verification.evidence, 6, "dim")
        return
    screen.line(*lead, finding.title, ("  SECURITY ALERT" if finding.alert else "", "bold red"))
    facts[-1] += f" ({', '.join(dict.fromkeys(source.reviewer for source in finding.sources) or finding.raised_by)})"
    facts += [
        f"rated {' to '.join(finding.severities[:: max(1, len(finding.severities) - 1)])}"
        if len(finding.severities) > 1
        else "",
        finding.tag or "",
        finding.finding_class or "",
        "urgent" if finding.urgent else "",
        "carried" if finding.carried else "",
        "suppressed by the change" if finding.suppressed else "",
        labels.MISQUOTED if finding.misquoted else "",
    ]
    screen.line(("      " + " · ".join(filter(None, facts)), "dim"))
    if finding.severity.serious:
        screen.paragraph(finding.detail, 6)
        screen.paragraph(finding.evidence, 6, bullet="Evidence: ")
        screen.paragraph(finding.fix, 6, bullet="Fix: ")
    for other in phrases.other_words(finding):
        screen.paragraph(
            f"{other.title} {other.detail if finding.severity.serious else ''}", 6, bullet=f"{other.reviewer} adds: "
        )
    if finding.verification:
        screen.paragraph(f"{phrases.verification(finding)}. {finding.verification.evidence}", 6)
    for said in finding.dissents:
        screen.paragraph(f"{said.reviewer} disagrees: {said.title} {said.detail}", 6)
    if finding.score:
        screen.paragraph(f"Scored {finding.score.confidence}. {finding.score.reason}", 6)
    if finding.ruling:
        screen.paragraph(f"Ruled {finding.ruling.ruling}. {finding.ruling.evidence}", 6)
    if amendment := phrases.amendment(finding):
        screen.paragraph(amendment, 6, "dim")
    elif not phrases.goes_without_saying(finding):
        screen.paragraph(finding.proposal_reason, 6, "dim")


def _verdict(screen: Screen, record: RoundRecord) -> None:
    screen.line()
    if record.outcome:
        screen.line(
            (f"Verdict: {record.outcome.replace('_', ' ')}", _OUTCOME_STYLES.get(record.outcome, "bold yellow"))
        )
    elif record.state is RoundState.TRIAGE:
        screen.line((f"Waiting for triage: {counted(len(record.findings), 'finding')}", "bold yellow"))
    else:
        screen.line(
            (f"No verdict: the round is {record.state}.", "bold yellow"),
            f" {record.cancelled.reason}" if record.cancelled else "",
        )
    screen.line(phrases.seat_line(record))
    for reason in record.reasons:
        screen.paragraph(reason.message, bullet="- ")
    for warning in record.warnings:
        screen.paragraph(warning.message, style="yellow", bullet="Warning: ")
    if record.returns_to:
        screen.paragraph(f"The work returns to {record.returns_to}.")
    if override := record.override:
        own = ", who is also the author" if override.by_author else ""
        did = phrases.let_pass(record).upper()
        screen.paragraph(
            f"{did} by {phrases.who(override.by, override.by_kind)}{own}: {override.reason}",
            style="bold magenta",
        )
        for waived in override.waived:
            screen.paragraph(waived, 4, bullet="Waived: ")
    if record.stale:
        screen.paragraph(
            "Stale: this round is not for the present head, or a finding was reopened.", style="bold yellow"
        )
    if record.integrity:
        screen.paragraph(
            f"{labels.INTEGRITIES[record.integrity]}. CI {phrases.ci(record)}. {phrases.usage(record.telemetry)}.",
            style="dim",
        )
