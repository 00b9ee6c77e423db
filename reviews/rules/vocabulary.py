"""The closed choices of the glossary."""

from collections.abc import Iterable
from enum import StrEnum


class Surface(StrEnum):
    SPECS = "specs"
    PLAN = "plan"
    REVIEW = "review"


class Severity(StrEnum):
    BLOCKER = "blocker"
    MAJOR = "major"
    MINOR = "minor"
    NIT = "nit"

    @property
    def rank(self) -> int:
        """0 for the most severe."""
        return _SEVERITY_RANKS[self]

    @property
    def serious(self) -> bool:
        return self in (Severity.BLOCKER, Severity.MAJOR)


_SEVERITY_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


def highest(severities: Iterable[Severity]) -> Severity:
    return min(severities, key=_SEVERITY_RANKS.__getitem__)


class Placement(StrEnum):
    """Where an observation lies. Only a look-up that succeeded says `elsewhere`."""

    PLACED = "placed"  # in the change
    ELSEWHERE = "elsewhere"
    UNKNOWN = "unknown"


class Coverage(StrEnum):
    """Whether a reviewer read a file. Only `read` counts toward approval."""

    READ = "read"
    UNKNOWN = "unknown"
    UNREAD = "unread"


class Route(StrEnum):
    """The values of a disposition, in the order of a batch."""

    FEATURE = "feature"
    TICKET = "ticket"
    INLINE_FIX = "inline_fix"
    DEFER = "defer"
    DROP = "drop"

    @property
    def audited(self) -> bool:
        """Whether the author is to act on it, so that a later round asks what became of it."""
        return self in (Route.FEATURE, Route.INLINE_FIX)


class ResolutionKind(StrEnum):
    ADDRESSED = "addressed"
    SUPERSEDED = "superseded"
    WITHDRAWN = "withdrawn"


class Outcome(StrEnum):
    APPROVED = "approved"
    COMMENTED = "commented"
    CHANGES_REQUESTED = "changes_requested"
    ESCALATED = "escalated"


class Integrity(StrEnum):
    COMPLETE = "complete"
    DEGRADED = "degraded"
    NOT_RUN = "not_run"


class RoundState(StrEnum):
    RUNNING = "running"
    TRIAGE = "triage"
    CLOSED = "closed"
    CANCELLED = "cancelled"
    VOID = "void"


class ActorKind(StrEnum):
    """Who acted."""

    PERSON = "person"  # at a page or a terminal
    SCRIPT = "script"  # with a person's rights, and nobody watching
    AGENT = "agent"  # a coding agent, which is a bot
    BOT = "bot"
    LEDGER = "ledger"

    @property
    def decides(self) -> bool:
        """Whether its decisions stand. All that a bot says of a finding is a claim for the audit."""
        return self in (ActorKind.PERSON, ActorKind.SCRIPT)


class Status(StrEnum):
    """Where a finding stands."""

    UNTRIAGED = "untriaged"
    OPEN = "open"  # a feature or inline fix that nobody has resolved
    CLAIMED = "claimed"  # resolved, and waiting for the audit
    ACCEPTED = "accepted"  # the audit accepted it
    SETTLED = "settled"  # a person dropped, ticketed, deferred or withdrew it
    ROUTED = "routed"  # the policy dropped, ticketed or deferred it


class AssignmentState(StrEnum):
    OPEN = "open"
    REPORTED = "reported"
    FAILED = "failed"
    MALFORMED = "malformed"
    MISSING = "missing"


class Role(StrEnum):
    """What an assignment is for."""

    REVIEWER = "reviewer"
    VERIFIER = "verifier"
    SCORER = "scorer"
    ADJUDICATOR = "adjudicator"
    GATE = "gate"
    FIXER = "fixer"
    CHECK = "check"
    SCAN = "scan"  # the ledger's own, for secrets and broken files

    @property
    def rules(self) -> bool:
        """Whether it answers with a ruling on each finding, from what it sees in the code."""
        return self in (Role.VERIFIER, Role.ADJUDICATOR)

    @property
    def assesses(self) -> bool:
        return self.rules or self in (Role.SCORER, Role.GATE)


class Stage(StrEnum):
    SCAN = "scan"
    CHECK = "check"
    REVIEW = "review"
    SIMPLIFY = "simplify"
    RETAG = "retag"
    ADDENDUM = "addendum"
    VERIFY = "verify"
    SCORE = "score"
    ADJUDICATE = "adjudicate"
    GATE = "gate"
    FIX = "fix"
    POLISH = "polish"
    CONFIRM = "confirm"

    @property
    def sees_peers(self) -> bool:
        """Whether a report of this stage may be written with the others' findings in view."""
        return self in (Stage.ADDENDUM, Stage.GATE)


class ReviewerKind(StrEnum):
    BUILTIN = "builtin"
    COMMAND = "command"
    MODEL = "model"
    REMOTE = "remote"
    FORGE = "forge"
    FILE = "file"


class ArtifactKind(StrEnum):
    BRANCH = "branch"
    COMMIT = "commit"
    PULL_REQUEST = "pull_request"
    DIFF = "diff"
    DOCUMENT = "document"


class CiState(StrEnum):
    PASSING = "passing"
    FAILING = "failing"
    PENDING = "pending"
    UNKNOWN = "unknown"
    NONE = "none"


class Vote(StrEnum):
    MERGE = "merge"
    REVISE = "revise"
    REJECT = "reject"


class Tag(StrEnum):
    VERIFIABLE = "verifiable"
    CONSIDER = "consider"
    NOFOLLOW = "nofollow"


class FindingClass(StrEnum):
    """Most upstream first."""

    SPEC = "spec"
    ARCH = "arch"
    TECH = "tech"


class BackInScope(StrEnum):
    NEWLY_TOUCHED = "newly_touched"
    REMEDY_TOUCHED = "remedy_touched"
    INVARIANT = "invariant"


class RulingKind(StrEnum):
    VALID = "valid"
    UNFOUNDED = "unfounded"
    UNCERTAIN = "uncertain"


class CriterionStatus(StrEnum):
    MET = "met"
    PARTIAL = "partial"
    MISSING = "missing"


class Tier(StrEnum):
    TINY = "tiny"
    SMALL = "small"
    FULL = "full"


class Risk(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


class EventKind(StrEnum):
    ROUND_OPENED = "round_opened"
    ASSIGNMENT_OPENED = "assignment_opened"
    SECURITY_ALERT = "security_alert"
    BATCH_WAITING = "batch_waiting"
    VERDICT = "verdict"
    OVERRIDE = "override"
    ROUND_CANCELLED = "round_cancelled"
    ROUND_VOIDED = "round_voided"


SECURITY = "security"
SCANNER = "ledger scan"  # the name that the scan reports under
IMPORTED = "imported"  # the policy name of a round that took place elsewhere
ID_LETTERS = {Surface.REVIEW: "i", Surface.SPECS: "s", Surface.PLAN: "v"}
