"""Round records as SARIF 2.1.0, a run for each."""

import re
from typing import Any
from urllib.parse import quote

from reviews.rules.deciding.coverage import integrity, required_gaps
from reviews.rules.deciding.owed import with_earlier_owed
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.vocabulary import SECURITY, Integrity, RoundState, Route, Severity, highest

SARIF_HEADER = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0"}
_LEVELS = {Severity.BLOCKER: "error", Severity.MAJOR: "error", Severity.MINOR: "warning", Severity.NIT: "note"}
_SECURITY_SCORES = {Severity.BLOCKER: "9.5", Severity.MAJOR: "7.5", Severity.MINOR: "5.0", Severity.NIT: "2.0"}


def sarif_run(record: RoundRecord) -> dict[str, Any]:
    findings = with_earlier_owed(record)
    rules: dict[str, list[FindingRecord]] = {}
    for finding in findings:
        rules.setdefault(_rule_id(finding), []).append(finding)
    facts = {"id", "seat", "round", "head", "state", "outcome", "integrity", "stale", "override", "reasons", "unread"}
    return {
        "tool": {"driver": {"name": "review-ledger", "rules": [_rule(id, rules[id]) for id in sorted(rules)]}},
        "automationDetails": {"id": f"{record.repository}/{record.seat}/{record.id}"},
        "invocations": [_invocation(record)],
        "results": [_result(finding, record) for finding in findings],
        "properties": {"reviewLedger": record.model_dump(mode="json", include=facts)},
    }


def _invocation(record: RoundRecord) -> dict[str, Any]:
    """A review that did not happen in full must not read as a clean run."""
    faults = [f"{a.reviewer} did not report ({a.state}). {a.cause}".strip() for a in required_gaps(record)]
    if record.state not in (RoundState.CLOSED, RoundState.TRIAGE):
        faults.append(f"The round is {record.state}.")
    elif integrity(record) is Integrity.NOT_RUN:
        faults.append("No reviewer reported.")
    notes = [("error", fault) for fault in dict.fromkeys(faults)]
    notes += [("warning", f"No required reviewer read {path}.") for path in record.unread]
    return {
        "executionSuccessful": not faults,
        "toolExecutionNotifications": [{"level": level, "message": {"text": note}} for level, note in notes],
    }


def _rule(id: str, findings: list[FindingRecord]) -> dict[str, Any]:
    """Code scanning reads a security rating only from the rule, which so gets that of its worst finding."""
    if not (severities := [finding.severity for finding in findings if finding.category == SECURITY]):
        return {"id": id}
    return {"id": id, "properties": {"tags": [SECURITY], "security-severity": _SECURITY_SCORES[highest(severities)]}}


def _rule_id(finding: FindingRecord) -> str:
    fired = next((source.rule for source in finding.sources if source.rule), "")
    return fired or re.sub(r"\s+", "-", finding.category) or "review"


def _result(finding: FindingRecord, record: RoundRecord) -> dict[str, Any]:
    kept = {
        "id",
        "severity",
        "category",
        "defect",
        "in_scope",
        "agreement",
        "proposed",
        "disposition",
        "alert",
        "doubt",
        "suppressed",
        "decided_by",
        "decided_by_kind",
        "decided_by_author",
        "evidence",
        "fix",
    }
    own = finding.model_dump(mode="json", include=kept) | {"reviewers": finding.reviewers or finding.raised_by}
    own |= {} if finding.path else {"wholeChange": True}
    result: dict[str, Any] = {
        "ruleId": _rule_id(finding),
        "level": _LEVELS[finding.severity],
        "message": {"text": f"{finding.title}\n\n{finding.detail}".strip()},
        "locations": [{"physicalLocation": _location(finding, record)}],
        "partialFingerprints": {"reviewLedgerFinding/v1": f"{record.surface}/{record.ticket}/{finding.id}"},
        "properties": {"reviewLedger": own},
    }
    if finding.category == SECURITY:
        result["properties"] |= {"tags": [SECURITY], "security-severity": _SECURITY_SCORES[finding.severity]}
    if finding.disposition is Route.DROP:
        why = finding.decision_reason or finding.proposal_reason
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": why}]
    return result


def _location(finding: FindingRecord, record: RoundRecord) -> dict[str, Any]:
    """Code scanning rejects an upload in which a result has none, so the first changed file stands for the change."""
    path = finding.path or next((file.path for file in record.opening.profile.files), ".")
    location: dict[str, Any] = {"artifactLocation": {"uri": quote(path)}}
    if finding.path and finding.line:
        location["region"] = {"startLine": finding.line, "endLine": max(finding.line, finding.end_line or 0)}
    return location
