"""A policy: numbers, tables and closed choices. The defaults are the plainest pipeline; presets switch things on."""

from collections import Counter
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, StringConstraints, model_validator

from reviews.rules.globs import Globs
from reviews.rules.policy.agents import Agent
from reviews.rules.policy.reviewer import Command, Reviewer, Seconds
from reviews.rules.values import Setting
from reviews.rules.vocabulary import Risk, Role, Route, Severity, Surface

SETTINGS_FILE = ".review-ledger.toml"
CiMode = Literal["inform", "confirm", "require"]


class Admission(Setting):
    check_first: bool = Field(False, description="The project's check command must pass before anyone reviews.")
    work_items: Literal["any", "none_under_way", "resolved"] = "any"


class LaterRounds(Setting):
    bounded: bool = Field(False, description="Read only the change since the revision last examined.")
    lowered: bool = Field(False, description="Route a remediation's new findings by `routing.remediation`.")
    reviewers: Literal["all", "objectors"] = "all"
    audit: Literal["blocking", "owed", "all"] = Field(
        "owed", description="Findings that blocked; also the other features and inline fixes; or every resolution."
    )
    regression_lens: str = Field("regression", description="Answers the audit for reviewers that are absent.")


class RouteTable(Setting):
    blocker: Route = Route.FEATURE
    major: Route = Route.FEATURE
    minor: Route = Route.INLINE_FIX
    nit: Route = Route.INLINE_FIX

    def route(self, severity: Severity) -> Route:
        return getattr(self, severity)


class OutOfScopeTable(RouteTable):
    blocker: Route = Route.TICKET
    major: Route = Route.TICKET
    minor: Route = Route.DROP
    nit: Route = Route.DROP


class RemediationTable(OutOfScopeTable):
    blocker: Route = Route.FEATURE


class Routing(Setting):
    in_scope: RouteTable = Field(default_factory=RouteTable)
    out_of_scope: OutOfScopeTable = Field(default_factory=OutOfScopeTable)
    remediation: RemediationTable = Field(default_factory=RemediationTable)
    least_agreement: PositiveInt = Field(1, description="A model's finding that fewer reviewers raise is folded away.")


class Joining(Setting):
    exact_duplicates: bool = Field(False, description="The same file, line and category are always one finding.")
    lead: Literal["representative", "confidence"] = "representative"


class Verification(Setting):
    enabled: bool = Field(False, description="A model that fills the lenses is the verifier too.")


class Scoring(Setting):
    enabled: bool = False
    threshold: int = Field(8, ge=1, le=10)
    individually: bool = Field(False, description="Score each blocker and major again, on its own.")


class Adjudication(Setting):
    enabled: bool = False
    quorum: PositiveInt = Field(1, description="The votes that an approval needs, where the panel is that large.")
    votes: bool = Field(True, description="Only a reviewer that votes against the merge raises concerns.")


class Tagging(Setting):
    minors: bool = Field(False, description="Every minor carries a tag.")
    classes: bool = Field(False, description="Every finding carries a class.")


class Size(Setting):
    lines: PositiveInt
    files: PositiveInt

    def holds(self, lines: int, files: int) -> bool:
        return lines <= self.lines and files <= self.files


class Tiers(Setting):
    enabled: bool = False
    tiny: Size = Field(default_factory=lambda: Size(lines=20, files=2))
    small: Size = Field(default_factory=lambda: Size(lines=150, files=5))
    narrow: Size = Field(default_factory=lambda: Size(lines=30, files=2))
    unreviewable_files: PositiveInt = 15
    low_confidence: int = Field(5, ge=0, le=10, description="A lone perspective at or below this calls the others.")
    pipeline_paths: Globs = [
        *(".github/**", "scripts/**", "hooks/**", "rules/**", "skills/**"),
        *("settings*.json", "Makefile", "Dockerfile", ".gitlab-ci.yml"),
    ]
    low_risk_paths: Globs = ["docs/**", "*.bib", "**/fixtures/**"]
    manuscript_paths: Globs = []
    machine_text_signs: list[str] = Field([], description="Added to the shipped signs of machine-written prose.")
    models: dict[Risk, str] = Field({}, description="The model for a change of each risk.")
    full_label: str = "review:standard"
    adherence_label: str = "verify:adherence-passed"
    adherence_lens: str = "adherence"
    general_lens: str = "general"
    simplify_lens: str = "simplify"
    perspectives: list[str] = Field(["correctness", "consistency", "scope", "red_team", "documentation"], min_length=1)
    pipeline_perspectives: list[str] = ["documentation"]
    prose_lenses: list[str] = ["referee", "machine_text", "prose_clarity"]

    @property
    def lenses(self) -> list[str]:
        return [self.adherence_lens, self.general_lens, *self.perspectives, *self.prose_lenses, self.simplify_lens]


class PathCheck(Setting):
    paths: Globs = Field(min_length=1)
    command: Command


class Gate(Setting):
    enabled: bool = False
    scope_overflow: Literal["report", "escalate"] = "report"


class VerdictRules(Setting):
    majors_to_block: PositiveInt = Field(1, description="Fewer majors than this are only commented on.")
    sensitive_paths: Globs = []


class Budget(Setting):
    warn_minutes: float = Field(15, gt=0)
    stop_minutes: float = Field(30, gt=0, le=100_000)
    warn_tokens: PositiveInt = 500_000
    stop_tokens: PositiveInt = 1_000_000


class Ignore(Setting):
    rule: str = Field(min_length=1)
    paths: Globs = Field(["*"], min_length=1)
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    until: date | None = Field(None, description="The last day on which it holds.")


class PathBrief(Setting):
    match: Globs = Field(min_length=1)
    brief: str = Field(min_length=1)


class Policy(Setting):
    name: str = Field("custom", min_length=1, max_length=100)
    extends: str | list[str] | None = None
    description: str = ""
    surfaces: dict[Surface, str] = Field({}, description="The policy that takes this one's place on a surface.")
    lenses: list[str] = []
    reviewers: list[Reviewer] = []
    tools: list[str] = Field([], description="Linters of the catalogue, which join the other reviewers.")
    ignore: list[Ignore] = []
    paths: list[PathBrief] = []
    model: str | None = Field(None, description="Fills every lens and assessing role that no listed reviewer has.")
    agent: Agent | None = Field(None, description="A coding agent that fills them in a model's place.")
    check: Command | None = Field(None, description="The project's check command.")
    checks: list[PathCheck] = Field([], description="Each takes the place of `check` for the paths that it names.")
    check_timeout: Seconds = 900
    triage: bool = False
    triage_only_choices: bool = Field(False, description="Only for a doubt, or a serious finding that would pass.")
    max_rounds: PositiveInt = 5
    ci: CiMode = "inform"
    ci_exempt: list[Surface] = []
    auto_merge: bool = False
    references_only: bool = Field(False, description="Briefs name where things are, and carry no word of the author.")
    admission: Admission = Field(default_factory=Admission)
    later_rounds: LaterRounds = Field(default_factory=LaterRounds)
    routing: Routing = Field(default_factory=Routing)
    join: Joining = Field(default_factory=Joining)
    verification: Verification = Field(default_factory=Verification)
    scoring: Scoring = Field(default_factory=Scoring)
    adjudication: Adjudication = Field(default_factory=Adjudication)
    tagging: Tagging = Field(default_factory=Tagging)
    tiers: Tiers = Field(default_factory=Tiers)
    gate: Gate = Field(default_factory=Gate)
    verdict: VerdictRules = Field(default_factory=VerdictRules)
    budget: Budget = Field(default_factory=Budget)

    @model_validator(mode="after")
    def _reviewers_are_distinct(self) -> Self:
        for name, count in Counter(reviewer.name for reviewer in self.reviewers).items():
            if count > 1:
                raise ValueError(f"two reviewers are named '{name}'")
        for role in (Role.GATE, Role.FIXER, Role.ADJUDICATOR, Role.VERIFIER):
            if sum(not reviewer.trial for reviewer in self.with_role(role)) > 1:
                raise ValueError(f"only one reviewer can be the {role}")
        return self

    def with_role(self, role: Role) -> list[Reviewer]:
        return [reviewer for reviewer in self.reviewers if reviewer.role is role]

    def reviewer(self, name: str) -> Reviewer:
        return next(reviewer for reviewer in self.reviewers if reviewer.name == name)

    @property
    def assessing_roles(self) -> list[Role]:
        stages = {
            Role.SCORER: self.scoring.enabled,
            Role.ADJUDICATOR: self.adjudication.enabled,
            Role.GATE: self.gate.enabled,
        }
        return [role for role, enabled in stages.items() if enabled]

    @property
    def takes_votes(self) -> bool:
        return self.adjudication.enabled and self.adjudication.votes
