"""What every reviewer of a round is given."""

from pydantic import Field

from reviews.rules.changes.files import ChangedFile
from reviews.rules.values import Value
from reviews.rules.vocabulary import CiState, FindingClass, ResolutionKind, Route, Severity, Surface


class Commit(Value):
    sha: str
    author: str
    message: str


class Criterion(Value):
    number: int
    text: str
    ticket: int | None = None


class TicketBrief(Value):
    number: int
    title: str = ""
    body: str = ""
    reference: str = ""


class WorkItemBrief(Value):
    number: int
    title: str
    finding: str
    state: str


class Comment(Value):
    """What a person wrote on the pull request. The gate answers for it by its id."""

    id: str
    author: str
    body: str
    path: str | None = None
    line: int | None = None
    commit: str = Field("", description="The head that it was made on.")
    resolved: bool = False
    follow_up: int | None = Field(None, description="The ticket that was opened for it.")


class ResolutionClaim(Value):
    kind: ResolutionKind
    revision: str = ""
    reason: str = ""
    by: str = ""
    by_bot: bool = False


class FindingBrief(Value):
    id: str
    title: str
    detail: str = ""
    evidence: str = ""
    fix: str = ""
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    severity: Severity = Severity.MINOR
    category: str = ""
    finding_class: FindingClass | None = Field(None, alias="class")
    in_scope: bool = True
    criterion: int | None = None
    disposition: Route | None = None
    raised_by: list[str] = []
    resolution: ResolutionClaim | None = None


class Bound(Value):
    """What a later round reads: the change since the revision last examined."""

    since: str
    diff: str = ""
    files: list[ChangedFile] = []


class CheckResult(Value):
    passed: bool
    output: str = ""


class Packet(Value):
    repository: str = ""
    seat: str = ""
    surface: Surface = Surface.REVIEW
    round: int = 1
    artifact: str = ""
    base: str = Field("", description="The merge base. Empty for a bare diff or a document.")
    head: str = ""
    diff: str = ""
    files: list[ChangedFile] = []
    commits: list[Commit] = []
    ticket: TicketBrief | None = None
    criteria: list[Criterion] = []
    work_items: list[WorkItemBrief] = []
    author_claim: str = Field("", description="The author's description: a claim, not evidence.")
    rule_files: dict[str, str] = Field({}, description="The repository's written rules, as they are on the base.")
    known_failures: list[str] = []
    ci: CiState = CiState.NONE
    document_type: str = Field("", description="For a manuscript, such as 'article'.")
    bound: Bound | None = None
    prior_findings: list[FindingBrief] = Field([], description="Earlier findings to audit.")
    settled_findings: list[FindingBrief] = Field([], description="Earlier findings that a person settled.")
    references: dict[str, str] = Field({}, description="Where the dossier and the resolutions are.")

    # The rest is filled for one assignment of a later stage.
    findings: list[FindingBrief] = Field([], description="Findings to assess, fix or confirm.")
    comments: list[Comment] = []
    check: CheckResult | None = None
    returned_report: str = Field("", description="The reviewer's own report, sent back for retagging.")
    request: str = Field("", description="What the ledger asks of this assignment, beyond its brief.")
