"""Each reviewer's own findings in Markdown, with the finding that each was joined into and why."""

from collections.abc import Iterator

from reviews.formats.markup import code, quoted, text
from reviews.rules.deciding.next_step import JOINED_STAGES
from reviews.rules.record import phrases
from reviews.rules.record.record import RoundRecord
from reviews.rules.record.report import Observation
from reviews.rules.text import counted


def reports_as_given(record: RoundRecord) -> Iterator[str]:
    """A text for each report that says anything."""
    became = {
        (source.assignment, source.index): f"{'joined into' if source.why else 'leads'} {finding.id}"
        + (f" ({text(source.why)})" if source.why else "")
        for finding in record.findings
        for source in finding.sources
    }
    for a in record.assignments:
        if not (report := a.report) or a.stage not in JOINED_STAGES:
            continue
        # An analyser may have thousands on old lines.
        shown = [seen for seen in report.findings if (a.id, seen.index) in became or not a.analyser]
        lines = [_line(seen, seen.severity, became.get((a.id, seen.index), "not joined")) for seen in shown]
        lines += [_line(seen, "dissent", "") for seen in report.dissents]
        if left_out := len(report.findings) - len(shown):
            lines.append(f"- {counted(left_out, 'observation')} outside the change, which the JSON record has.")
        summary = "" if a.analyser or not report.summary.strip() else quoted(report.summary, limit=3_000)
        if lines or summary:
            name = f"**{text(a.reviewer)}**" + (" (replaced by its retagged report)" if a.void else "")
            yield "\n\n".join(filter(None, [name, summary, "\n".join(lines)]))


def _line(seen: Observation, kind: str, outcome: str) -> str:
    rated = f"{kind}, confidence {seen.confidence}" if seen.confidence else kind
    facts = [f"({rated}) {text(seen.title, 300)}", code(phrases.place(seen)[:500]) if seen.path else "", outcome]
    return "- " + " · ".join(filter(None, facts))
