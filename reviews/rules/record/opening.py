"""What is settled when a round is admitted, and never changes afterwards."""

from pydantic import Field

from reviews.rules.changes.files import ChangedFile
from reviews.rules.policy.agents import Agent
from reviews.rules.record.packet import Comment, Criterion, FindingBrief
from reviews.rules.values import Value
from reviews.rules.vocabulary import SECURITY, CiState, Risk, Severity, Status, Tier


class Skip(Value):
    name: str = Field(description="A lens, a reviewer or a stage.")
    reason: str


class Prior(FindingBrief):
    """An earlier finding as this round found it."""

    status: Status
    reserved: bool = Field(False, description="Only a person can clear it, since nothing changed after it was raised.")
    judged_by: list[str] = Field([], description="Those that raised it and were not analysers.")

    @property
    def is_security_blocker(self) -> bool:
        return self.severity is Severity.BLOCKER and self.category == SECURITY


class LastRound(Value):
    """What the roster of a later round depends on."""

    cleared: list[str] = Field([], description="Reviewers that neither objected nor failed to report.")
    paths: list[str] = []
    lines: int = 0
    lines_since: int = 0


class Profile(Value):
    """All that a roster is chosen by."""

    files: list[ChangedFile] = []
    labels: list[str] = Field([], description="The pull request's, and any that the description or ticket names.")
    document_type: str = ""
    author_family: str = ""
    size_waiver: str = Field("", description="Who let a change of too many files be reviewed, and why.")
    last_round: LastRound | None = None
    prior: list[Prior] = []


class Roster(Value):
    tier: Tier | None = None
    risk: Risk | None = None
    prose: bool = False
    unreviewable: bool = False
    reviewers: list[str] = []
    reserve: list[str] = Field([], description="They join if a lone perspective raises a concern.")
    simplifiers: list[str] = []
    skipped: list[Skip] = []
    why: list[str] = []


class Reading(Value):
    since: str = Field("", description="The revision last examined, where reading is bounded.")
    whole_because: str = Field("", description="Why a later round read everything again.")
    remediation: bool = Field(False, description="The round before asked for changes.")
    idle: bool = Field(False, description="The push changed no file that has an open finding.")


class Opening(Value):
    title: str = ""
    url: str = ""
    authors: list[str] = Field([], description="Every name, address and login of the change's authors.")
    trusted: bool = Field(True, description="False where commands may not run on the change.")
    ci: CiState = CiState.NONE
    ci_confirmation: str = Field("", description="Who let CI pass, and why.")
    named_policy: str = Field("", description="The policy that the command line named, which later rounds keep.")
    named_model: str = ""
    named_agent: Agent | None = None
    named_base: str = Field("", description="The base that was asked for, where one was.")
    behind: int = Field(0, description="Commits of the base that the branch lacks.")
    criteria: list[Criterion] = []
    criteria_asked: bool = Field(False, description="They were given for a round, and did not just come with a ticket.")
    unread_tickets: list[str] = Field([], description="Claimed tickets whose criteria could not be read.")
    comments: list[Comment] = []
    notes: list[str] = []
    warnings: list[str] = []
    scanned: bool = Field(False, description="The scan ran. It has an assignment only where it found something.")
    owed_elsewhere: list[str] = Field([], description="Open findings on the same work under another name or ticket.")
    rounds_before: int = Field(0, description="Rounds of the cap that the same work spent under another name.")
    profile: Profile = Field(default_factory=Profile)
    roster: Roster = Field(default_factory=Roster)
    reading: Reading = Field(default_factory=Reading)
