"""A report, once it has been read from whichever format it came in."""

from typing import Literal

from pydantic import Field

from reviews.rules.values import Value
from reviews.rules.vocabulary import (
    SECURITY,
    BackInScope,
    CriterionStatus,
    FindingClass,
    RulingKind,
    Severity,
    Tag,
    Vote,
)

MAX_LINE = 2**31 - 1


class Spot(Value):
    path: str
    line: int | None = Field(None, ge=1, le=MAX_LINE)
    end_line: int | None = Field(None, ge=1, le=MAX_LINE)


class Observation(Value):
    index: int = Field(0, description="Its position in its report, from 0.")
    title: str
    detail: str = ""
    evidence: str = ""
    fix: str = ""
    path: str | None = None
    line: int | None = Field(None, ge=1, le=MAX_LINE)
    end_line: int | None = Field(None, ge=1, le=MAX_LINE)
    severity: Severity = Severity.MINOR
    category: str = Field("", description="Lower case. Every spelling of security is 'security'.")
    confidence: int | None = Field(None, ge=1, le=10)
    tag: Tag | None = None
    finding_class: FindingClass | None = Field(None, alias="class")
    back_in_scope: BackInScope | None = None
    rule: str = Field("", description="The analyser's rule that fired.")
    absent_on_base: bool = Field(False, description="An analyser ran on the base too, and did not see this there.")
    must_fix: bool = Field(False, description="A simplification that has to be applied or argued.")
    finding: str = Field("", description="The id of an earlier finding that this raises again.")
    criterion: int | None = Field(None, description="The number of the unmet acceptance criterion it stands for.")

    quote: str = Field("", description="The code that it is about, copied exactly. It fixes the line.")
    misquoted: bool = Field(False, description="The code that it quotes is not in the revision.")
    defect: str = Field("", description="Its kind, finer than a category: null-dereference, say, or a CWE.")
    flow: list[Spot] = Field([], description="The other places that it runs through, such as a taint's source.")
    package: str = Field("", description="The dependency that it is about.")
    severity_unknown: bool = Field(False, description="A foreign report did not say how severe it is.")
    suppressed: bool = Field(False, description="A comment that the change adds hides it from its tool.")
    dissent: bool = Field(False, description="It argues against a concern at this place, and raises none.")
    objection: bool = Field(False, description="It stands for its reviewer's vote against the change as a whole.")
    located: bool = Field(False, description="The ledger found its file and line in the revision.")
    unlocated_because: str = ""

    @property
    def could_block(self) -> bool:
        return self.severity.serious or self.severity_unknown

    @property
    def is_security_blocker(self) -> bool:
        return self.severity is Severity.BLOCKER and self.category == SECURITY


class Skipped(Value):
    """An entry of a report that claims nothing, such as a suppressed or passing SARIF result."""

    index: int
    title: str
    reason: str
    in_source: Observation | None = Field(None, description="The claim, where a comment in the code suppresses it.")


class AuditAnswer(Value):
    finding: str
    accepted: bool
    note: str = ""


class Evidence(Value):
    commit: str = ""
    path: str = ""
    line: int | None = Field(None, ge=1, le=MAX_LINE)
    test: str = ""
    rationale: str = ""


class CriterionAnswer(Value):
    number: int
    status: CriterionStatus
    evidence: Evidence = Field(default_factory=Evidence)
    note: str = ""


class Score(Value):
    finding: str
    confidence: int = Field(ge=1, le=10)
    reason: str = ""


class Ruling(Value):
    finding: str
    ruling: RulingKind
    evidence: str = ""


class Usage(Value):
    """What an assignment used. None means unknown, never zero."""

    seconds: float | None = None
    model: str | None = None
    family: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


class Report(Value):
    reviewer: str = Field("", description="The name that the report gives itself, else its tool's.")
    format: str = "native"
    analyser: bool = Field(False, description="It came in an analyser's format: SARIF, rdjson or rdjsonl.")
    reads: list[str] | None = Field(None, description="Globs of the files that its tool can read, where known.")
    analysed: list[str] | None = Field(None, description="The files that its tool looked at, if it lists them.")
    unread: list[str] = Field([], description="Files that its tool says it could not read.")
    perhaps_read: list[str] = Field([], description="Changed files that it may or may not have read.")
    revision: str = ""
    vote: Vote | None = None
    objects: bool = Field(False, description="Its vote is one that the change is not approved over.")
    summary: str = ""
    confidence: int | None = Field(None, ge=1, le=10)
    findings: list[Observation] = []
    dissents: list[Observation] = Field([], description="Its arguments against concerns that others may raise.")
    skipped: list[Skipped] = []
    audit: list[AuditAnswer] = []
    criteria: list[CriterionAnswer] = []
    scores: list[Score] = []
    rulings: list[Ruling] = []
    test_quality: dict[str, str] = Field({}, description="A grade for each layer: unit, integration, end_to_end.")
    coverage_plausible: bool | None = None
    scope_overflow: list[str] = Field([], description="Changed files that no criterion accounts for.")
    usage: Usage | None = Field(None, description="What its author says that it used.")
    escalate: bool = Field(False, description="The gate asks for a person.")
    tools: Literal["used", "unused", "unavailable"] | None = Field(
        None, description="What a model made of the tools that it was offered."
    )
