"""Tags on minors and classes on findings, where a policy demands them."""

from collections.abc import Sequence

from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import AssignmentRecord
from reviews.rules.record.report import Observation, Report
from reviews.rules.vocabulary import FindingClass, ReviewerKind, Role, Severity, Stage, Tag


def can_retag(assignment: AssignmentRecord) -> bool:
    asked_once = assignment.kind in (ReviewerKind.FORGE, ReviewerKind.FILE) or assignment.stage is Stage.ADDENDUM
    return assignment.role is Role.REVIEWER and not (assignment.analyser or asked_once)


def untagged(policy: Policy, assignment: AssignmentRecord) -> list[Observation]:
    if not (assignment.report and can_retag(assignment)):
        return []
    return [
        observation
        for observation in assignment.report.findings
        if observation.criterion is None and not observation.objection
        if (policy.tagging.minors and observation.severity is Severity.MINOR and not observation.tag)
        or (policy.tagging.classes and not observation.finding_class)
    ]


def tag_of(policy: Policy, severity: Severity, observations: Sequence[Observation]) -> Tag | None:
    """The strongest tag that a minor was given."""
    given = [tag for tag in Tag if any(observation.tag is tag for observation in observations)]
    if not policy.tagging.minors or severity.serious:
        return given[0] if given else None
    if severity is Severity.NIT:
        return Tag.NOFOLLOW
    # Only the assertion that is attached makes it verifiable.
    if any(o.tag is Tag.VERIFIABLE and o.evidence.strip() for o in observations):
        return Tag.VERIFIABLE
    muted = all(o.tag is Tag.NOFOLLOW or o.severity is Severity.NIT for o in observations)
    return Tag.NOFOLLOW if muted else Tag.CONSIDER


def class_of(policy: Policy, observations: Sequence[Observation]) -> FindingClass | None:
    """The most upstream class that it was given."""
    given = (kind for kind in FindingClass if any(observation.finding_class is kind for observation in observations))
    return next(given, FindingClass.TECH if policy.tagging.classes else None)


def lost_in_retagging(first: Report, second: Report) -> bool:
    """A report comes back for its tags. It does not get to shed a blocker or major on the way."""

    def weights(report: Report) -> list[int]:
        own = [seen for seen in report.findings if seen.criterion is None and not seen.objection]
        return [
            sum(observation.is_security_blocker for observation in own),
            sum(observation.severity is Severity.BLOCKER for observation in own),
            sum(observation.severity.serious for observation in own),
        ]

    return any(now < before for before, now in zip(weights(first), weights(second), strict=True))


def retagged(first: Report, second: Report) -> Report:
    """Its vote, criteria and audit answers stand as they were first given."""
    kept = {name: getattr(first, name) or getattr(second, name) for name in ("vote", "criteria", "audit")}
    return second.model_copy(update=kept | {"summary": second.summary or first.summary})
