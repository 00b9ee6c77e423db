"""How much of the review really happened: who reported, what was read, and what it cost."""

from collections.abc import Iterable
from datetime import datetime

from reviews.rules.changes.files import ChangedFile, FileKind
from reviews.rules.policy.families import same_family
from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import REVIEW_STAGES, AssignmentRecord, RoundRecord, Telemetry
from reviews.rules.vocabulary import Integrity, ReviewerKind, Risk, Role, Stage, Surface, Vote


def required_gaps(record: RoundRecord) -> list[AssignmentRecord]:
    return [a for a in record.assignments if a.required and not a.trial and not a.reported]


def failed_check(record: RoundRecord, attempt: int) -> str:
    """Why the project's check did not pass; empty if it did, or has not run."""
    for check in record.in_stage(Stage.CHECK, attempt):
        if check.is_gap:
            return check.cause
        if check.report and check.report.vote is not Vote.MERGE:
            return check.report.summary or "It failed."
    return ""


def lacks_other_family(record: RoundRecord) -> bool:
    author = record.opening.profile.author_family
    if record.opening.roster.risk is not Risk.HIGH or not author:
        return False
    reports = record.reports(*REVIEW_STAGES)
    return not any(a.person or not same_family(a.usage.family or author, author) for a, _ in reports)


def integrity(record: RoundRecord) -> Integrity:
    if not any(a.reported and not a.trial for a in record.assignments if a.role is Role.REVIEWER):
        return Integrity.NOT_RUN
    return Integrity.DEGRADED if required_gaps(record) or lacks_other_family(record) else Integrity.COMPLETE


def unread_files(record: RoundRecord) -> list[ChangedFile]:
    readers = [a for a in record.assignments if a.stage in (Stage.REVIEW, Stage.SIMPLIFY) and a.reported]
    readers = [a for a in readers if a.required and not a.trial]
    everything = any(a.read is None for a in readers)
    read = {path for a in readers for path in a.read or ()}
    return [
        file
        for file in record.opening.profile.files
        # A diff does not show a binary file, so only a reviewer that names it has read it.
        if (file.content_changed or file.moves_code) and file.path not in read and (file.binary or not everything)
    ]


def must_be_read(file: ChangedFile, surface: Surface) -> bool:
    return file.changes_code or (surface is not Surface.REVIEW and file.kind is not FileKind.BINARY)


def telemetry(assignments: list[AssignmentRecord]) -> Telemetry:
    own = [a for a in assignments if not a.reused]
    metered = [
        a for a in own if a.started_at and a.kind in (ReviewerKind.MODEL, ReviewerKind.COMMAND, ReviewerKind.REMOTE)
    ]
    metered = [a for a in metered if not (a.analyser or a.person or a.role is Role.CHECK)]
    tokens = [count for a in own for count in (a.usage.input_tokens, a.usage.output_tokens) if count is not None]
    costs = [a.usage.cost for a in own if a.usage.cost is not None]
    return Telemetry(
        seconds=_wall_time(own),
        stages={stage: _wall_time(a for a in own if a.stage is stage) for stage in dict.fromkeys(a.stage for a in own)},
        reviewers=len({a.reviewer for a in assignments if a.role not in (Role.CHECK, Role.SCAN)}),
        tokens=sum(tokens) if tokens else None,
        cost=round(sum(costs), 6) if costs else None,
        unmetered=sorted({a.reviewer for a in metered if a.usage.input_tokens is None or a.usage.cost is None}),
        unpriced=sorted({a.reviewer for a in metered if a.usage.cost is None}),
    )


def over_budget(policy: Policy, record: RoundRecord, *, warn: bool = False) -> str:
    budget = policy.budget
    minutes, tokens = (budget.warn_minutes, budget.warn_tokens) if warn else (budget.stop_minutes, budget.stop_tokens)
    used = telemetry([a for a in record.assignments if not a.trial])
    if used.seconds >= minutes * 60:
        return f"The round took {used.seconds / 60:.1f} minutes, against a budget of {minutes:g}."
    if (used.tokens or 0) >= tokens:
        return f"The round used {used.tokens:,} tokens, against a budget of {tokens:,}."
    return ""


def running_long(policy: Policy, record: RoundRecord, now: datetime) -> str:
    """The notice of a round that is still at work, and past the budget's warning."""
    so_far = [a.model_copy(update={"ended_at": a.ended_at or now}) for a in record.assignments]
    cause = over_budget(policy, record.model_copy(update={"assignments": so_far}), warn=True)
    stop = f"It is still running, and stops at {policy.budget.stop_minutes:g} minutes"
    return cause and f"{cause} {stop} or {policy.budget.stop_tokens:,} tokens."


def _wall_time(assignments: Iterable[AssignmentRecord]) -> float:
    """The time during which at least one of them was at work."""
    spans = sorted((a.started_at, a.ended_at) for a in assignments if a.started_at and a.ended_at and not a.person)
    total = 0.0
    reached: datetime | None = None
    for start, end in spans:
        start = max(start, reached) if reached else start
        if end > start:
            total, reached = total + (end - start).total_seconds(), end
    return round(total, 3)
