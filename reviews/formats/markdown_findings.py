"""One finding in Markdown: on a line, whole, or as a ticket to file."""

from reviews.formats.markup import as_code, code, quoted, text
from reviews.rules import labels
from reviews.rules.record import phrases
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.vocabulary import Route

_MOST_MEMBERS = 12


def finding_line(finding: FindingRecord, panel: int) -> str:
    why = finding.decision_reason or finding.proposal_reason if finding.route is Route.DROP else ""
    facts = [_place(finding), phrases.scope(finding), phrases.agreement(finding, panel), text(why, 200)]
    facts += [labels.MISQUOTED if finding.misquoted else ""]
    return f"- {_headline(finding, 200)} · " + " · ".join(filter(None, facts))


def finding_whole(finding: FindingRecord, record: RoundRecord) -> str:
    return f"{_headline(finding, 1_000)}\n\n{finding_body(finding, record)}"


def finding_body(finding: FindingRecord, record: RoundRecord) -> str:
    """All but its title. As a ticket's or work item's text, it needs nothing else."""
    raisers = ", ".join(dict.fromkeys(source.reviewer for source in finding.sources) or finding.raised_by)
    spread = finding.severities
    facts = [
        _place(finding),
        phrases.scope(finding),
        f"{phrases.agreement(finding, phrases.panel_size(record))} ({text(raisers)})",
        f"rated {spread[0]} to {spread[-1]}" if len(spread) > 1 else "",
        text(finding.category, 100),
        text(finding.defect, 100),
        finding.tag,
        finding.finding_class,
        "carried from a batch that nobody triaged" if finding.carried else "",
        "suppressed by the change" if finding.suppressed else "",
        labels.MISQUOTED if finding.misquoted else "",
    ]
    parts = [" · ".join(filter(None, facts)), described(finding)]
    for other in phrases.other_words(finding)[:_MOST_MEMBERS]:
        words = "\n".join(filter(None, (other.title, other.detail, other.fix and f"Fix: {other.fix}")))
        parts.append(quoted(words, f"{text(other.reviewer)} adds:", limit=1_500))
    if finding.verification:
        parts.append(f"{phrases.verification(finding)}. {text(finding.verification.evidence)}")
    for said in finding.dissents:
        parts.append(quoted(f"{said.title}\n{said.detail}", f"{text(said.reviewer)} disagrees:"))
    if finding.score:
        parts.append(f"Scored {finding.score.confidence} of 10. {text(finding.score.reason)}")
    if finding.ruling:
        parts.append(f"Ruled {finding.ruling.ruling}. {text(finding.ruling.evidence)}")
    if amendment := phrases.amendment(finding):
        parts.append(text(amendment))
    elif not phrases.goes_without_saying(finding):
        parts.append(text(finding.proposal_reason))
    if finding.route is Route.TICKET:
        parts.append(f"Found as {finding.id} {origin(record)}.")
    return "\n\n".join(part.strip() for part in parts if part)


def described(finding: FindingRecord) -> str:
    said = (("", finding.detail), ("Evidence:", as_code(finding.evidence)), ("Fix:", finding.fix))
    return "\n>\n".join(quoted(words, label) for label, words in said if words.strip())


def origin(record: RoundRecord) -> str:
    return f"in round {record.round} of {code(record.seat)} in {text(record.repository)}, at {code(record.head[:12])}"


def _headline(finding: FindingRecord, limit: int) -> str:
    marks = [finding.severity, "security alert" if finding.alert else "", "urgent" if finding.urgent else ""]
    return f"**{finding.id}** ({', '.join(filter(None, marks))}) {text(finding.title, limit)}"


def _place(finding: FindingRecord) -> str:
    return code(phrases.place(finding)[:500]) if finding.path else phrases.place(finding)
