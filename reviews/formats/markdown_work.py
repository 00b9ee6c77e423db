"""A work item, ticket recommendations and a dossier's overview as Markdown."""

from collections.abc import Iterator
from typing import Any

from reviews.formats.markdown_findings import finding_body, origin
from reviews.formats.markup import code, text
from reviews.rules.record.record import FindingRecord, RoundRecord, WorkItemRecord
from reviews.rules.vocabulary import Route
from reviews.secrets.masking import mask


def work_item_markdown(item: WorkItemRecord, state: str, finding: FindingRecord, record: RoundRecord) -> str:
    """`record` is that of the round that made it."""
    facts = [
        f"State: {state.replace('_', ' ')}",
        f"Ticket: {record.ticket}, {text(record.opening.title, 200)}",
        f"Parent: {item.parent}",
        f"Source: {finding.id} ({finding.severity}), {origin(record)}",
    ]
    done = f"Commit the fix and run `review-ledger resolve {record.seat} {finding.id} addressed`."
    parts = [f"# Work item {item.number}: {text(item.title, 300)}", "\n".join(f"- {fact}" for fact in facts)]
    parts += ["## The finding", finding_body(finding, record), "## Done when", f"{done} The next round audits it."]
    return mask("\n\n".join(parts)) + "\n"


def tickets_markdown(record: RoundRecord) -> list[str]:
    """One text for each ticket recommendation, which needs nothing else to be filed."""
    recommended = [finding for finding in record.findings if finding.route is Route.TICKET]
    return [
        f"# {'Urgent: ' * one.urgent}{text(one.title, 300)}\n\n"
        f"Severity: {one.severity}\n\n{finding_body(one, record)}\n"
        for one in recommended
    ]


def dossier_overview(dossier: dict[str, Any]) -> str:
    """From the dossier's JSON. The rounds' own verdicts follow it."""
    sections = {
        "Verdicts": [_verdict(one) for one in dossier["verdicts"]],
        "Findings": ["\n  - ".join(_finding(one)) for one in dossier["findings"]],
        "Retirements": [_act(one) for one in dossier["retirements"]],
        "Vacancies": [_act(one) for one in dossier["vacancies"]],
    }
    parts = [f"# Dossier of {code(dossier['seat'])} in {text(dossier['repository'])}", "Void rounds are left out."]
    for heading, lines in sections.items():
        parts += [f"## {heading}", "\n".join(f"- {line}" for line in lines)] if lines else []
    return "\n\n".join(parts) + "\n"


def _verdict(one: dict[str, Any]) -> str:
    overridden = f" Overridden on {_act(one['override'])}" if one["override"] else ""
    where = f"{code(one['artifact'])} at {code(one['head'][:12])}"
    return f"Round {one['round']}, {one['at'][:10]}, {where}: **{one['outcome'].replace('_', ' ')}**.{overridden}"


def _finding(one: dict[str, Any]) -> Iterator[str]:
    stands = ", ".join(filter(None, [one["severity"], one["disposition"], one["status"]]))
    yield f"**{one['id']}** ({stands}) {text(one['title'], 300)}"
    for claim in one["resolutions"]:
        revision = f" in {code(claim['revision'][:12])}" if claim["revision"] else ""
        yield f"Resolved by {text(claim['by'])} as {claim['kind']}{revision}. {text(claim['reason'])}".strip()
    for audit in one["audits"]:
        yield f"Audit in round id {audit['round_id']}: {audit['status']}. {text(audit['note'])}".strip()


def _act(act: dict[str, Any]) -> str:
    return f"{act['at'][:10]} by {text(act['by'])}: {text(act['reason'])}"
