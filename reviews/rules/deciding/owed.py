"""What a round leaves its author to do."""

from reviews.rules.deciding.audit import owed_features
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.vocabulary import Route


def open_features(record: RoundRecord) -> list[FindingRecord]:
    mended = {entry.finding for entry in record.audit if entry.accepted}
    return [f for f in record.findings if f.route is Route.FEATURE and f.id not in mended]


def is_contested(finding: FindingRecord, record: RoundRecord) -> bool:
    revised = record.escalation and record.escalation.choice == "revise"
    return finding.contested and not (finding.decision_stands or revised)


def revision_request(record: RoundRecord) -> list[str]:
    features = [finding.id for finding in open_features(record) if not is_contested(finding, record)]
    return list(dict.fromkeys([*(entry.finding for entry in owed_features(record, "refused")), *features]))


def with_earlier_owed(record: RoundRecord) -> list[FindingRecord]:
    """The round's findings, and the earlier ones that still block though nobody raised them again."""
    owed = {entry.finding for status in ("refused", "unanswered") for entry in owed_features(record, status)}
    owed -= {finding.id for finding in record.findings}
    return record.findings + [
        FindingRecord.model_validate(
            dict(prior) | {"agreement": len(prior.raised_by) or 1, "alert": prior.is_security_blocker}
        )
        for prior in record.opening.profile.prior
        if prior.id in owed
    ]
