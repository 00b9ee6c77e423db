from django.db import models

from reviews.models.base import Act, Fact
from reviews.models.findings import Appearance, Finding
from reviews.models.rounds import Round
from reviews.rules.vocabulary import ActorKind

# The dispositions and resolutions that settle a finding. All others are the policy's, or a bot's claims.
STANDS = models.Q(by_person=True) | models.Q(actor_kind=ActorKind.SCRIPT.value)


class Proposal(Fact):
    appearance = models.OneToOneField(Appearance, models.PROTECT, related_name="proposal")
    route = models.CharField(max_length=10)
    reason = models.TextField()
    urgent = models.BooleanField(default=False)
    contested = models.BooleanField(default=False)
    kept = models.BooleanField(default=False)
    rank = models.IntegerField()  # a batch is sorted by this, then by id


class Triage(Act):
    round = models.ForeignKey(Round, models.PROTECT, related_name="triages")
    decision = models.CharField(max_length=10)  # accepted, amended or refused
    by_person = models.BooleanField()
    changed = models.JSONField(default=list)


class Disposition(Act):
    appearance = models.OneToOneField(Appearance, models.PROTECT, related_name="disposition")
    route = models.CharField(max_length=10)
    by_person = models.BooleanField()
    by_author = models.BooleanField(null=True)

    class Meta:
        indexes = [models.Index(fields=["route", "id"])]


class Resolution(Act):
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="resolutions")
    kind = models.CharField(max_length=10)
    revision = models.CharField(max_length=64, blank=True)
    by_person = models.BooleanField()
    by_author = models.BooleanField(null=True)
    after_round = models.BigIntegerField()  # the id of the seat's newest round: order without trusting clocks


class PersonalAnswer(Act):
    """A person answers the audit where no reviewer did."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="personal_answers")
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="personal_answers")
    accepted = models.BooleanField()
    by_author = models.BooleanField(null=True)


class Audit(Fact):
    """The newest for a round and a finding holds."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="audits")
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="audits")
    accepted = models.BooleanField(null=True)
    status = models.CharField(max_length=10)
    note = models.TextField(blank=True)
    answered_by = models.JSONField(default=list)


class DeferralDecision(Act):
    class Choice(models.TextChoices):
        PROMOTE = "promote"
        ACCEPT = "accept"
        CARRY = "carry"

    finding = models.ForeignKey(Finding, models.PROTECT, related_name="deferral_decisions")
    choice = models.CharField(max_length=10, choices=Choice)
    after_round = models.BigIntegerField()


class Promotion(Fact):
    """A deferred finding went to another ticket. It has its own id there, and no appearance until it is raised."""

    decision = models.OneToOneField(DeferralDecision, models.PROTECT, related_name="promotion")
    finding = models.OneToOneField(Finding, models.PROTECT, related_name="promotion")  # on the other ticket
    appearance = models.ForeignKey(Appearance, models.PROTECT, related_name="promotions")  # as it was last seen


class FollowUp(Act):
    """What a person adds to a finding after its round. Of an owner, a date or a link, the newest holds."""

    class Kind(models.TextChoices):
        NOTE = "note"  # its text is the reason
        OWNER = "owner"
        DUE = "due"
        LINK = "link"
        ACCEPT = "accept"  # the risk, up to and including the day in `value`
        REOPEN = "reopen"  # with the disposition in `value`

    finding = models.ForeignKey(Finding, models.PROTECT, related_name="follow_ups")
    kind = models.CharField(max_length=10, choices=Kind)
    value = models.TextField(blank=True)
    by_author = models.BooleanField()
    after_round = models.BigIntegerField()
    after_resolution = models.BigIntegerField()  # the id of the finding's newest, to order the two without a clock
