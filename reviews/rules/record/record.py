"""The round record: every fact of a round. The rules decide from it, so any export can be replayed."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from pydantic import Field, model_validator

from reviews.rules.policy.policy import Policy
from reviews.rules.record import stored
from reviews.rules.record.opening import Opening, Skip
from reviews.rules.record.packet import FindingBrief, ResolutionClaim
from reviews.rules.record.report import CriterionAnswer, Observation, Report, Ruling, Score, Usage
from reviews.rules.values import Value
from reviews.rules.vocabulary import (
    IMPORTED,
    ActorKind,
    ArtifactKind,
    AssignmentState,
    Integrity,
    Outcome,
    ReviewerKind,
    Risk,
    Role,
    RoundState,
    Route,
    RulingKind,
    Severity,
    Stage,
    Surface,
    Tag,
    Tier,
)

FORMAT_VERSION = 1
# Raised whenever the same facts would get another verdict. A round replays under the version that decided it.
RULES_VERSION = 2
REVIEW_STAGES = (Stage.REVIEW, Stage.SIMPLIFY, Stage.RETAG, Stage.ADDENDUM)


class Act(Value):
    """Something that somebody did, and why."""

    by: str
    by_kind: ActorKind | None = Field(None, description="Null in what release 1.0.0 stored.")
    at: datetime | None = None
    reason: str = ""


class AssignmentRecord(Value):
    id: int = 0
    reviewer: str
    role: Role = Role.REVIEWER
    state: AssignmentState
    cause: str = ""
    lens: str = ""
    kind: ReviewerKind = ReviewerKind.COMMAND
    stage: Stage = Stage.REVIEW
    attempt: int = 1
    required: bool = True
    trial: bool = False
    analyser: bool = False
    person: bool = Field(False, description="A person fills it, so its time is not charged to the budget.")
    reused: bool = Field(False, description="Taken over from the round that this one retries.")
    void: bool = Field(False, description="Replaced by a retagged report.")
    joined: bool = False
    subjects: list[str] = Field([], description="The findings that it was asked to assess, fix or confirm.")
    started_at: datetime | None = None
    ended_at: datetime | None = None
    deadline: datetime | None = None
    read: list[str] | None = Field(None, description="The changed files that it read; null for all of them.")
    out_of_scope: int = Field(0, description="An analyser's observations that became no finding.")
    new_head: str = ""
    usage: Usage = Field(default_factory=Usage)
    report: Report | None = Field(None, description="Null until the review stage closes.")
    raw: str | None = Field(None, description="The reply, verbatim.")
    raw_digest: str | None = None
    stderr: str = Field("", description="A command's standard error, within a cap.")

    @property
    def reported(self) -> bool:
        return self.state is AssignmentState.REPORTED

    @property
    def is_gap(self) -> bool:
        """It ended without a report."""
        return self.state not in (AssignmentState.OPEN, AssignmentState.REPORTED)


class Source(Observation):
    """An observation as a member of a finding."""

    reviewer: str
    assignment: int = 0
    observation: int = 0
    why: str = Field("", description="Why it was joined to the lead.")
    trial: bool = False


class EarlierDecision(Value):
    """What a finding that is raised again had been given."""

    disposition: Route
    severity: Severity
    by_person: bool = Field(False, description="A person or a person's script gave it, and not the policy.")
    settled: bool = False


class KnownAs(Act):
    """The same finding on another ticket, and what was last decided about it there."""

    seat: str
    finding: str
    severity: Severity
    disposition: Route = Field(description="`drop` also where it was withdrawn.")
    by_person: bool = Field(False, description="A person or a person's script decided it, and not the policy.")
    by_author: bool = False


class Supersession(Act):
    kind: Literal["split", "merge", "joined"]
    into: list[str] = []


class FindingRecord(FindingBrief):
    scope: str = Field("", description="Why it is in or out of scope.")
    agreement: int = 1
    families: int = Field(0, description="Model families among the reviewers that agree.")
    independent: bool = Field(True, description="False where reviewers that agree could see each other.")
    severities: list[Severity] = []
    confidence: int | None = None
    tag: Tag | None = None
    must_fix: bool = False
    alert: bool = False
    scanned: bool = Field(False, description="The ledger's scan raised it, so no score or ruling dismisses it.")
    suppressed: bool = Field(False, description="A comment that the change adds hides it from its tool.")
    trial: bool = Field(False, description="Only reviewers on trial raised it.")
    carried: bool = Field(False, description="It comes from a batch that nobody triaged.")
    beyond_bound: bool = Field(False, description="New, on code that had not changed since it was last examined.")
    earlier: EarlierDecision | None = None
    known: KnownAs | None = None
    sources: list[Source] = []
    score: Score | None = None
    ruling: Ruling | None = None
    verification: Ruling | None = Field(None, description="What came of the verifier's attempt to refute it.")
    proposed: Route | None = None
    proposal_reason: str = ""
    urgent: bool = False
    contested: bool = Field(False, description="The assessors left it open, for a person to decide.")
    kept: bool = Field(False, description="It keeps an earlier disposition, and needs no triage.")
    decided_by: str = ""
    decided_by_person: bool = False
    decided_by_kind: ActorKind | None = None
    decided_by_author: bool = Field(False, description="Whoever decided it wrote the change.")
    decision_reason: str = ""
    superseded: Supersession | None = None

    @property
    def route(self) -> Route | None:
        return self.disposition or self.proposed

    @property
    def decision_stands(self) -> bool:
        """Whether a person or a person's script gave its disposition."""
        return self.decided_by_person or self.decided_by_kind is ActorKind.SCRIPT

    @property
    def refuted(self) -> bool:
        return self.verification is not None and self.verification.ruling is RulingKind.UNFOUNDED

    @property
    def settled(self) -> bool:
        return bool(self.earlier and self.earlier.settled)

    @property
    def reviewers(self) -> list[str]:
        return list(dict.fromkeys(source.reviewer for source in self.sources if not source.trial))


class AuditEntry(Value):
    finding: str
    accepted: bool | None = Field(description="Null where nobody answered, or the finding is settled.")
    status: Literal["accepted", "refused", "unanswered", "settled"]
    title: str = ""
    disposition: Route | None = None
    note: str = ""
    answered_by: list[str] = []
    resolution: ResolutionClaim | None = None


class PersonalAnswer(Act):
    finding: str
    accepted: bool
    by_author: bool = False


class CriterionRecord(CriterionAnswer):
    text: str = ""
    judged_by: str = ""


class TriageRecord(Act):
    decision: Literal["accepted", "amended", "refused"]
    changed: list[str] = []


class EscalationChoice(Act):
    choice: Literal["revise", "hold", "abandon"]


class FixRecord(Value):
    stage: Stage
    old_head: str
    new_head: str
    applied: bool = Field(description="The round took the commits as its new head.")
    ref: str = Field("", description="Where the commits are, if not on the branch.")
    files: int = 0
    note: str = ""


class Reason(Value):
    rule: str
    message: str


def needs_only_sign_off(rules: Iterable[str]) -> bool:
    """Whether nothing but sensitive paths held a verdict back. A lead who lets that pass overrides nothing."""
    return set(rules) == {"sensitive_paths"}


class Verdict(Value):
    outcome: Outcome
    reasons: list[Reason]
    warnings: list[Reason] = []
    integrity: Integrity
    returns_to: Literal["specs", "plan", "development"] | None = None
    revision_request: list[str] = Field([], description="The findings that the author has to act on.")
    rules_version: int = RULES_VERSION


class IssuedVerdict(Verdict):
    at: datetime


class OverrideRecord(Act):
    head: str
    computed: Outcome
    waived: list[str]
    by_author: bool = False


class WorkItemRecord(Value):
    number: int
    title: str
    finding: str
    round: int
    parent: str = Field(description="Its ticket, or the work item whose remedy raised it.")


class Telemetry(Value):
    seconds: float = 0
    stages: dict[str, float] = {}
    reviewers: int = 0
    tokens: int | None = None
    cost: float | None = None
    unmetered: list[str] = Field([], description="Reviewers whose tokens or cost are unknown, and not in the sums.")
    unpriced: list[str] = Field([], description="Those of them whose cost is unknown.")


class ArtifactRecord(Value):
    id: int = 0
    kind: ArtifactKind = ArtifactKind.BRANCH
    name: str = ""


class Checkpoint(Value):
    repository: str
    sequence: int
    hash: str
    previous: str
    entry: str = Field(description="The journal entry that sealed the record. It holds the record's digest.")


class RoundRecord(Value):
    format_version: int = FORMAT_VERSION
    rules_version: int = Field(RULES_VERSION, description="The version of the rules that decided it.")
    id: int = 0
    repository: str = ""
    ticket: int = 0
    surface: Surface = Surface.REVIEW
    seat: str = ""
    round: int = 1
    retry_of: int | None = None
    artifact: ArtifactRecord = Field(default_factory=ArtifactRecord)
    base: str = ""
    head: str = ""
    stale: bool = Field(False, description="The head has moved, or a dismissal behind the verdict was taken back.")
    state: RoundState = RoundState.RUNNING
    outcome: Outcome | None = None
    summary: str = ""
    reasons: list[Reason] = []
    warnings: list[Reason] = []
    integrity: Integrity | None = None
    returns_to: str | None = None
    revision_request: list[str] = []
    override: OverrideRecord | None = None
    tier: Tier | None = None
    risk: Risk | None = None
    unread: list[str] = Field([], description="Changed files that no required reviewer read.")
    assignments: list[AssignmentRecord] = []
    skipped: list[Skip] = []
    audit: list[AuditEntry] = []
    personal_answers: list[PersonalAnswer] = []
    findings: list[FindingRecord] = []
    superseded: list[FindingRecord] = Field([], description="Findings as they were before a split, merge or addendum.")
    criteria: list[CriterionRecord] = []
    triage: list[TriageRecord] = []
    escalation: EscalationChoice | None = None
    fixes: list[FixRecord] = []
    work_items: list[WorkItemRecord] = []
    verdicts: list[IssuedVerdict] = Field([], description="Every verdict that was issued, oldest first.")
    opened: Act | None = None
    cancelled: Act | None = None
    void: Act | None = None
    telemetry: Telemetry = Field(default_factory=Telemetry)
    policy: Policy = Field(default_factory=Policy)
    opening: Opening = Field(default_factory=Opening)
    packet_digest: str = ""
    checkpoint: Checkpoint | None = None
    digest: str | None = Field(None, description="Of everything else in an exported record. It shows an edit.")

    @model_validator(mode="before")
    @classmethod
    def _as_sealed(cls, data: Any) -> Any:
        is_first_release = isinstance(data, dict) and "format_version" in data and "rules_version" not in data
        return stored.first_release_record(data) if is_first_release else data

    @property
    def passes(self) -> bool:
        """Whether a check that waits for this round may turn green."""
        allowed = self.outcome is Outcome.APPROVED or self.override is not None
        return allowed and self.state is RoundState.CLOSED and not self.stale and self.policy.name != IMPORTED

    @property
    def is_sign_off(self) -> bool:
        """Whether a lead's letting it pass is, or would be, a sign-off."""
        return needs_only_sign_off(reason.rule for reason in self.reasons)

    def in_stage(self, stage: Stage, attempt: int | None = None) -> list[AssignmentRecord]:
        return [a for a in self.assignments if a.stage is stage and attempt in (None, a.attempt)]

    def reports(self, *stages: Stage, attempt: int | None = None) -> list[tuple[AssignmentRecord, Report]]:
        """The reports that count: neither on trial nor replaced."""
        return [
            (a, a.report)
            for a in self.assignments
            if a.stage in stages and attempt in (None, a.attempt) and a.reported and a.report
            if not (a.trial or a.void)
        ]
