"""A round's verdict as Markdown, for an export or a comment on a forge."""

import re
from collections.abc import Iterator
from itertools import groupby

from reviews.formats.fitting import Block, fitted
from reviews.formats.markdown_findings import finding_line, finding_whole
from reviews.formats.markdown_reports import reports_as_given
from reviews.formats.markup import code, quoted, text
from reviews.rules.deciding.assessment import last_gate_report
from reviews.rules.deciding.owed import with_earlier_owed
from reviews.rules.record import phrases
from reviews.rules.record.record import AssignmentRecord, FindingRecord, RoundRecord
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import CriterionStatus, Outcome, RoundState, Route, Severity, Stage, Surface

# What gets room first in a verdict that has to be short.
_ALWAYS, _DECISIVE, _BLOCKER, _OWED, _BLOCKER_WHOLE, _CONTEXT, _OTHER, _OWED_WHOLE, _DETAIL = range(9)
_BARE_BAR = re.compile(r"(?<!\\)\|")  # in a code span, where it would still end the cell
_HEADINGS = {
    Route.FEATURE: "Must fix",
    Route.TICKET: "Follow-up tickets",
    Route.INLINE_FIX: "Small fixes",
    Route.DEFER: "Deferred",
    Route.DROP: "Dropped",
}


def verdict_markdown(record: RoundRecord, *, limit: int | None = None, link: str = "", formal: bool = False) -> str:
    """`limit` is in bytes of UTF-8, and `link` leads to the whole record. A formal review starts with the seat line."""
    level = "###" if record.surface is Surface.PLAN else "##"
    verdict = f"{level} Verdict: {verdict_words(record)}"
    seat = seat_line(record)
    blocks = [Block("", f"{seat}\n\n{verdict}" if formal else f"{verdict}\n{seat}", _ALWAYS)]
    # A comment on a forge has no room for what each reviewer said.
    said = () if limit else (_reports,)
    for section in (_audit, _reasons, _override, _findings, _gate, _criteria, _reviewers, *said, _history, _facts):
        blocks += section(record, level + "#")
    if link:
        blocks.append(Block("", f"[The whole record]({link})", _ALWAYS))

    def note(left_out: list[Block]) -> str:
        findings = counted(sum(block.finding for block in left_out), "finding")
        return (
            f"*Shortened to fit: {findings} and some detail left out. `review-ledger export {record.id}` prints all.*"
        )

    return fitted(blocks, limit, note)


def verdict_words(record: RoundRecord) -> str:
    if record.state is not RoundState.CLOSED or not record.outcome:
        return (
            "none yet, waiting for triage"
            if record.state is RoundState.TRIAGE
            else f"none, the round is {record.state}"
        )
    marks = [
        f"{phrases.let_pass(record)} by {text(record.override.by)}" if record.override else "",
        "stale" if record.stale else "",
    ]
    return record.outcome.replace("_", " ") + "".join(f" ({mark})" for mark in marks if mark)


def seat_line(record: RoundRecord) -> str:
    void = record.void and record.void.model_copy(update={"reason": text(record.void.reason, 500)})
    return phrases.seat_line(record.model_copy(update={"void": void}))


def _audit(record: RoundRecord, level: str) -> Iterator[Block]:
    heading = f"{level} Audit of earlier findings"
    for entry in record.audit:
        line = f"- **{entry.finding}** {entry.status}: {text(entry.title, 200)}"
        claim = entry.resolution
        resolved = claim and " ".join(filter(None, [claim.kind, claim.revision and f"in {code(claim.revision[:12])}"]))
        by = phrases.who(claim.by, claim.by_kind, author=claim.by_author) if claim else ""
        said = [
            f"Resolved by {text(by)} as {resolved}. {text(claim.reason)}".strip() if claim else "",
            entry.note and text(f"{', '.join(entry.answered_by)}: {entry.note}".removeprefix(": ")),
        ]
        whole = "\n  - ".join([line, *filter(None, said)])
        owed = entry.status in ("refused", "unanswered")
        yield Block(heading, line, _OWED if owed else _CONTEXT, whole, _OWED_WHOLE, finding=True)


def _reasons(record: RoundRecord, level: str) -> Iterator[Block]:
    heading = f"{level} Why" if record.outcome else f"{level} Where it stands"
    if record.void and record.outcome:
        yield Block(heading, f"The round was voided by {text(record.void.by)}. What follows no longer counts.", _ALWAYS)
    if record.stale:
        yield Block(
            heading,
            f"**Stale:** since {code(record.head[:12])}, the head has moved or a finding was reopened.",
            _ALWAYS,
        )
    if record.cancelled:
        yield Block(heading, f"**Cancelled:** {text(record.cancelled.reason, 500)}", _ALWAYS)
    if record.state is RoundState.TRIAGE:
        yield Block(heading, "The dispositions below are proposals, until a person has triaged them.", _ALWAYS)
    if gaps := [f"{a.reviewer} ({a.state})" for a in record.assignments if a.is_gap and a.required and not a.trial]:
        yield Block(heading, f"**The review is incomplete.** No report from {text(listed(gaps, 25))}.", _ALWAYS)
    for reason in record.reasons:
        yield Block(heading, f"- {text(reason.message, 600)}", _DECISIVE)
    for warning in record.warnings:
        yield Block(heading, f"- Warning: {text(warning.message, 600)}", _CONTEXT)
    if record.returns_to:
        yield Block(heading, f"The work returns to {record.returns_to}.", _DECISIVE)


def _override(record: RoundRecord, level: str) -> Iterator[Block]:
    if override := record.override:
        heading, own = (
            f"{level} {'Sign-off' if record.is_sign_off else 'Override'}",
            ", who is also the author," if override.by_author else "",
        )
        computed = f"The computed outcome stays **{override.computed.replace('_', ' ')}**."
        by = text(phrases.who(override.by, override.by_kind))
        let = f"**{by}**{own} let {code(override.head[:12])} pass. {computed}"
        yield Block(heading, f"{let}\n\n{quoted(override.reason, limit=1_000)}", _ALWAYS)
        for waived in override.waived:
            yield Block(heading, f"- Waived: {text(waived, 400)}", _OWED)


def _findings(record: RoundRecord, level: str) -> Iterator[Block]:
    asked = dict.fromkeys(record.revision_request if record.state is RoundState.CLOSED else ())
    known = {one.id: one for one in with_earlier_owed(record)}
    if asked:
        heading = f"{level} Revision request ({len(asked):,})"
        resolve = f"review-ledger resolve {record.seat} {next(iter(asked))} addressed"
        how = f"Fix each of these, commit, and say so, as in `{resolve}`. The next round audits them."
        yield Block(heading, how, _OWED)
        yield from (_finding(heading, known[key], record, owed=True) for key in asked if key in known)
    for route in Route:
        findings = [one for one in known.values() if (one.route or Route.FEATURE) is route and one.id not in asked]
        only_comments = route is Route.FEATURE and record.outcome is Outcome.COMMENTED
        heading = f"{level} {'Majors, too few to block' if only_comments else _HEADINGS[route]} ({len(findings):,})"
        yield from (_finding(heading, one, record, owed=route is Route.FEATURE) for one in findings)


def _finding(heading: str, finding: FindingRecord, record: RoundRecord, *, owed: bool) -> Block:
    line = finding_line(finding, phrases.panel_size(record))
    was_weighed = finding.score or finding.ruling or finding.verification or finding.dissents
    brief = finding.route is Route.DROP and not (was_weighed or finding.severity.serious)
    whole = "" if brief else finding_whole(finding, record)
    if finding.severity is Severity.BLOCKER and finding.route is not Route.DROP:
        return Block(heading, line, _BLOCKER, whole, _BLOCKER_WHOLE, finding=True)
    return Block(heading, line, _OWED if owed else _OTHER, whole, _OWED_WHOLE if owed else _DETAIL, finding=True)


def _gate(record: RoundRecord, level: str) -> Iterator[Block]:
    if (report := last_gate_report(record)) and report.summary.strip():
        yield Block(f"{level} The gate's rationale", quoted(report.summary, limit=3_000), _CONTEXT)


def _criteria(record: RoundRecord, level: str) -> Iterator[Block]:
    heading, judged = f"{level} Acceptance criteria", {criterion.number: criterion for criterion in record.criteria}
    texts = {criterion.number: criterion.text for criterion in record.opening.criteria}
    rows = ["| # | Criterion | Status | Evidence | Judged by |", "|---|---|---|---|---|"]
    for number in sorted(texts.keys() | judged.keys()):
        one = judged.get(number)
        said = " · ".join(filter(None, [phrases.evidence(one.evidence), one.note])) if one else ""
        answer = (
            [f"**{one.status}**", text(said, 600) or "None", text(one.judged_by)] if one else ["not judged", "", ""]
        )
        cells = [str(number), text(texts.get(number, ""), 400), *answer]
        rows.append("| " + " | ".join(_BARE_BAR.sub(r"\\|", cell) for cell in cells) + " |")
    if len(rows) > 2:
        met = sum(one.status is CriterionStatus.MET for one in judged.values())
        yield Block(heading, f"{met} of {len(rows) - 2} met.", _CONTEXT, "\n".join(rows), _OTHER)
    elif none := phrases.no_criteria(record):
        yield Block(heading, none, _CONTEXT)


def _reviewers(record: RoundRecord, level: str) -> Iterator[Block]:
    heading = f"{level} Reviewers"
    yield from (Block(heading, _assignment(assignment), _CONTEXT) for assignment in record.assignments)
    for reason, skips in groupby(sorted(record.skipped, key=lambda skip: skip.reason), key=lambda skip: skip.reason):
        yield Block(heading, f"- Skipped {text(', '.join(skip.name for skip in skips))}: {text(reason)}", _CONTEXT)
    if record.unread:
        yield Block(heading, f"Not read: {listed([code(path[:300]) for path in record.unread], 20)}.", _CONTEXT)
    for note in filter(None, (phrases.reading(record), *record.opening.notes)):
        yield Block(heading, text(note), _CONTEXT)


def _assignment(a: AssignmentRecord) -> str:
    about = ["" if a.stage is Stage.REVIEW else a.stage, text(a.lens), "" if a.required else "optional"]
    name = f"**{text(a.reviewer)}**" + (f" ({', '.join(filter(None, about))})" if any(about) else "")
    line = f"- {name} {a.state}: {text(phrases.what_it_did(a), 400)}".removesuffix(": ")
    grades = phrases.grades(a.report) if a.report else ""
    return f"{line}\n  - Grades: {text(grades, 600)}" if grades else line


def _reports(record: RoundRecord, level: str) -> Iterator[Block]:
    return (Block(f"{level} What each reviewer said", said, _DETAIL) for said in reports_as_given(record))


def _history(record: RoundRecord, level: str) -> Iterator[Block]:
    lines = [
        f"{text(phrases.who(one.by, one.by_kind))} {one.decision} {listed(one.changed) or 'the batch'}. "
        + text(one.reason)
        for one in record.triage
    ]
    for one in record.superseded:
        if (act := one.superseded) and act.kind != "joined":
            lines.append(f"{text(act.by)} made a {act.kind} of {one.id} into {listed(act.into)}. {text(act.reason)}")
    if choice := record.escalation:
        lines.append(f"{text(phrases.who(choice.by, choice.by_kind))} chose to {choice.choice}. {text(choice.reason)}")
    for fix in record.fixes:
        lines.append(
            f"The fixer's {code(fix.new_head[:12])} was {'taken' if fix.applied else 'not taken'}. {text(fix.note)}"
        )
    lines += [f"Work item {item.number} is {item.finding}, under {item.parent}." for item in record.work_items]
    yield from (Block(f"{level} Decisions", f"- {line.strip()}", _DETAIL) for line in lines)


def _facts(record: RoundRecord, level: str) -> Iterator[Block]:
    heading = f"{level} Record"
    span = code(f"{record.base[:12]}..{record.head[:12]}".removeprefix(".."))
    retry = f", a retry of {record.retry_of}" if record.retry_of else ""
    tier = f", tier {record.tier}, risk {record.risk}" if record.tier else ""
    opened = f", opened {record.opened.at:%Y-%m-%d %H:%M} UTC" if record.opened and record.opened.at else ""
    yield Block(
        heading,
        f"- {text(record.repository)}, {code(record.artifact.name)} at {span}: {text(record.opening.title, 200)}",
        _DECISIVE,
    )
    yield Block(
        heading,
        f"- Round {record.round} (id {record.id}{retry}){opened}, policy {text(record.policy.name)}{tier}",
        _CONTEXT,
    )
    yield Block(heading, f"- Integrity: {record.integrity or 'not judged'}. CI: {phrases.ci(record)}.", _DECISIVE)
    stages = ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in record.telemetry.stages.items())
    yield Block(
        heading, f"- Used {text(phrases.usage(record.telemetry))}" + (f" ({stages})" if stages else ""), _CONTEXT
    )
    if sealed := record.checkpoint:
        yield Block(heading, f"- Checkpoint {code(f'{sealed.repository}:{sealed.sequence}:{sealed.hash}')}", _CONTEXT)
