from reviews.models.assignments import Alert, Assignment, Observation, Report
from reviews.models.base import Fact
from reviews.models.decisions import (
    Audit,
    DeferralDecision,
    Disposition,
    FollowUp,
    PersonalAnswer,
    Promotion,
    Proposal,
    Resolution,
    Triage,
)
from reviews.models.drafts import FormDraft, FormReceipt, TriageDraft
from reviews.models.findings import Appearance, Finding, Source, Supersession
from reviews.models.github import (
    Forge,
    ForgeAccount,
    ForgeCommand,
    GitHubDelivery,
    GitHubLink,
    GitHubOrder,
    PullRequest,
)
from reviews.models.journal import Chain, Entry, Event, Redaction, RedactionPermit
from reviews.models.merges import Merge
from reviews.models.outbox import Delivery, FeedEnd, Webhook
from reviews.models.repositories import AccessChange, Account, Membership, Repository
from reviews.models.rounds import Cancellation, EscalationChoice, Fix, Override, Round, Seal, Verdict, Voiding
from reviews.models.seats import Artifact, Generation, Grant, Replacement, Retirement, Revision, Seat, Snapshot, Vacancy
from reviews.models.tickets import Blob, Ticket, TicketText, WorkItem, WorkItemMark
from reviews.models.tokens import Receipt, Token
from reviews.models.trust import Identity, SigningKey

__all__ = [
    "AccessChange",
    "Account",
    "Alert",
    "Appearance",
    "Artifact",
    "Assignment",
    "Audit",
    "Blob",
    "Cancellation",
    "Chain",
    "DeferralDecision",
    "Delivery",
    "Disposition",
    "Entry",
    "EscalationChoice",
    "Event",
    "Fact",
    "FeedEnd",
    "Finding",
    "Fix",
    "FollowUp",
    "Forge",
    "ForgeAccount",
    "ForgeCommand",
    "FormDraft",
    "FormReceipt",
    "Generation",
    "GitHubDelivery",
    "GitHubLink",
    "GitHubOrder",
    "Grant",
    "Identity",
    "Membership",
    "Merge",
    "Observation",
    "Override",
    "PersonalAnswer",
    "Promotion",
    "Proposal",
    "PullRequest",
    "Receipt",
    "Redaction",
    "RedactionPermit",
    "Replacement",
    "Report",
    "Repository",
    "Resolution",
    "Retirement",
    "Revision",
    "Round",
    "Seal",
    "Seat",
    "SigningKey",
    "Snapshot",
    "Source",
    "Supersession",
    "Ticket",
    "TicketText",
    "Token",
    "Triage",
    "TriageDraft",
    "Vacancy",
    "Verdict",
    "Voiding",
    "Webhook",
    "WorkItem",
    "WorkItemMark",
]
