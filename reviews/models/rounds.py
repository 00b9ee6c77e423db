from functools import cached_property

from django.db import models

from reviews.models.base import Act, Fact
from reviews.models.repositories import Repository
from reviews.models.seats import Artifact, Generation, Revision, Seat
from reviews.models.tickets import Blob, Ticket
from reviews.rules.policy.policy import Policy
from reviews.rules.record.opening import Opening
from reviews.rules.vocabulary import RoundState

LIVE_STATES = (RoundState.RUNNING.value, RoundState.TRIAGE.value)


def between_line_breaks(*names: str) -> str:
    return "\n".join(["", *names, ""])


class Round(Fact):
    lifecycle = (
        *("state", "review_closed", "revision", "outcome", "integrity", "closed_at"),
        *("seconds", "tokens", "cost", "undermined_at"),
    )
    volatile = ("stage", "claim", "holder", "lease_until", "woken_at", "author_names")

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="rounds")
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="rounds")
    seat = models.ForeignKey(Seat, models.PROTECT, related_name="rounds")
    generation = models.ForeignKey(Generation, models.PROTECT, related_name="rounds")
    artifact = models.ForeignKey(Artifact, models.PROTECT, related_name="rounds")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="rounds")  # only a fixer moves it
    number = models.PositiveIntegerField()
    id_prefix = models.CharField(max_length=12)  # of the findings that it raises first, such as "i2"
    retry_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="retries")  # the first of its chain
    inputs = models.CharField(max_length=64)  # a digest: asking again with the same inputs finds this round
    tip = models.CharField(max_length=64, blank=True)  # of a local branch, when the round opened
    title = models.TextField(blank=True)
    author = models.CharField(max_length=255, blank=True)
    author_names = models.TextField(default="")  # the opening's authors again, each between line breaks, for searches
    opened_by = models.CharField(max_length=150)
    policy_name = models.CharField(max_length=100)
    policy_blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    opening_blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    packet_blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")

    state = models.CharField(max_length=10, default=RoundState.RUNNING.value)
    review_closed = models.BooleanField(default=False)  # until then, nobody sees a report
    outcome = models.CharField(max_length=20, blank=True)  # these five repeat the newest verdict, for lists
    integrity = models.CharField(max_length=10, blank=True)
    seconds = models.FloatField(null=True)
    tokens = models.BigIntegerField(null=True)
    cost = models.FloatField(null=True)
    closed_at = models.DateTimeField(null=True)
    undermined_at = models.DateTimeField(null=True)  # a lead took back a dismissal that its verdict rested on

    stage = models.CharField(max_length=12, blank=True)
    claim = models.CharField(max_length=32, blank=True)
    holder = models.CharField(max_length=300, blank=True)  # host and process id
    lease_until = models.DateTimeField(null=True)
    woken_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["artifact"], condition=models.Q(state__in=LIVE_STATES), name="one_live_round_per_artifact"
            )
        ]
        indexes = [
            # Nearly all rounds are closed. If those were in it, SQLite would take this index even to find one seat's.
            models.Index(
                fields=["state"], condition=models.Q(state="running") | models.Q(state="triage"), name="live_rounds"
            ),
            models.Index(fields=["repository", "created_at"]),
            models.Index(
                fields=["id"], condition=models.Q(outcome__in=["escalated", "commented"]), name="undecided_rounds"
            ),
        ]

    @cached_property
    def policy(self) -> Policy:
        return Policy.model_validate_json(self.policy_blob.text)

    @cached_property
    def opening(self) -> Opening:
        return Opening.model_validate_json(self.opening_blob.text)

    @cached_property
    def packet_digest(self) -> str:
        return Blob.objects.values_list("digest", flat=True).get(pk=self.packet_blob_id)

    @property
    def is_live(self) -> bool:
        return self.state in LIVE_STATES

    @property
    def root_id(self) -> int:
        """A round and its retries share this."""
        return self.retry_of_id or self.id


class Cancellation(Act):
    round = models.OneToOneField(Round, models.PROTECT, related_name="cancellation")


class Voiding(Act):
    round = models.OneToOneField(Round, models.PROTECT, related_name="voiding")


class Fix(Fact):
    """What became of a fixer's commits."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="fixes")
    body = models.TextField()  # a FixRecord


class Verdict(Fact):
    """The newest holds. An addendum, a person's audit answer or a lead's choice issues another."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="verdicts")
    outcome = models.CharField(max_length=20)
    body = models.TextField()  # a rules Verdict


class Override(Act):
    round = models.ForeignKey(Round, models.PROTECT, related_name="overrides")
    verdict = models.OneToOneField(Verdict, models.PROTECT, related_name="override")
    head = models.CharField(max_length=64)
    waived = models.JSONField(default=list)
    by_author = models.BooleanField(default=False)


class EscalationChoice(Act):
    round = models.ForeignKey(Round, models.PROTECT, related_name="escalation_choices")
    choice = models.CharField(max_length=10)


class Seal(Fact):
    """The record of a finished round, as it then stood. The journal entry `sequence` holds its digest."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="seals")
    record = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    sequence = models.BigIntegerField()
