"""What every reviewer of a round is given."""

from typing import Any, Literal

from pydantic import Field

from reviews.rules.changes.files import ChangedFile
from reviews.rules.values import Value
from reviews.rules.vocabulary import ActorKind, CiState, FindingClass, ResolutionKind, Route, Severity, Surface, Vote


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
    by_bot: bool = Field(False, description="It is only a claim, even where it withdraws the finding.")
    by_kind: ActorKind | None = None
    by_author: bool = Field(False, description="Whoever made it wrote the change.")


class Note(Value):
    finding: str
    title: str
    by: str
    text: str


class Dissent(Value):
    """A reviewer's argument against a finding."""

    reviewer: str
    title: str
    detail: str = ""


class PeerReview(Value):
    """What a member of the panel said of the change as a whole."""

    reviewer: str
    vote: Vote | None = None
    confidence: int | None = None
    summary: str = ""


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
    defect: str = ""
    quote: str = ""
    misquoted: bool = Field(False, description="None of the code that its reviewers quote is in the revision.")
    finding_class: FindingClass | None = Field(None, alias="class")
    in_scope: bool = True
    criterion: int | None = None
    objection: bool = Field(False, description="It stands for a vote against the change as a whole.")
    doubt: str = Field("", description="What the ledger could not work out about it: its place or its severity.")
    dissents: list[Dissent] = []
    disposition: Route | None = None
    raised_by: list[str] = []
    resolution: ResolutionClaim | None = None


class Bound(Value):
    """What a later round reads: the change since the revision last examined."""

    since: str
    diff: str = ""
    files: list[ChangedFile] = []


class Excerpt(Value):
    """Code at the head that the change does not touch, but depends on or affects."""

    relation: Literal["calls", "defines"]
    name: str
    path: str
    line: int = Field(description="Of the file's first call, or of the definition's name.")
    text: str = Field(description="Numbered lines.")


CallPlaces = dict[str, dict[str, list[int]]]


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
    spec: str = Field("", description="The whole text that the criteria were taken from.")
    work_items: list[WorkItemBrief] = []
    author_claim: str = Field("", description="The author's description: a claim, not evidence.")
    handback: str = Field("", description="The author's account of the work: a claim, not evidence.")
    rule_files: dict[str, str] = Field({}, description="The repository's written rules, as they are on the base.")
    known_failures: list[str] = []
    ci: CiState = CiState.NONE
    document_type: str = Field("", description="For a manuscript, such as 'article'.")
    machine_text_signs: list[str] = Field([], description="What gives machine-written prose away.")
    bound: Bound | None = None
    prior_findings: list[FindingBrief] = Field([], description="Earlier findings to audit.")
    settled_findings: list[FindingBrief] = Field([], description="Earlier findings that a person settled.")
    notes: list[Note] = Field([], description="What people wrote on the seat's findings: claims, not evidence.")
    references: dict[str, str] = Field({}, description="Where the dossier and the resolutions are.")
    dossier: dict[str, Any] | None = Field(None, description="The seat's verdicts and findings, for it to fetch.")
    related: list[Excerpt] = Field([], description="Callers of what changed, and definitions of what it calls.")
    related_left_out: int = Field(0, description="The calls that were found, and had no room in `related`.")
    related_places: CallPlaces = Field(
        {}, description="The lines of those calls, by file and function, as far as fits."
    )

    # The rest is filled for one assignment of a later stage.
    findings: list[FindingBrief] = Field([], description="Findings to assess, fix or confirm.")
    reviews: list[PeerReview] = Field([], description="The panel's votes and summaries, for an assessor.")
    comments: list[Comment] = []
    check: CheckResult | None = None
    returned_report: str = Field("", description="The reviewer's own report, sent back for retagging.")
    request: str = Field("", description="What the ledger asks of this assignment, beyond its brief.")
