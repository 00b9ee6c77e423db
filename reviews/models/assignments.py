from django.db import models

from reviews.models.base import Fact
from reviews.models.rounds import Round
from reviews.models.seats import Seat
from reviews.models.tickets import Blob
from reviews.rules.vocabulary import AssignmentState


class Report(Fact):
    """What a reviewer handed back. A retry's assignment points at the report of the round before."""

    raw = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    body = models.TextField(blank=True)  # a rules Report without its observations; empty if it could not be read
    stderr = models.TextField(null=True)  # noqa: DJ001 (null leaves old rows' digests alone)
    analyser = models.BooleanField(default=False)
    read = models.JSONField(null=True)
    new_head = models.CharField(max_length=64, blank=True)
    model = models.CharField(max_length=200, blank=True)
    family = models.CharField(max_length=200, blank=True)
    input_tokens = models.BigIntegerField(null=True)
    output_tokens = models.BigIntegerField(null=True)
    cost = models.FloatField(null=True)


class Observation(Fact):
    report = models.ForeignKey(Report, models.PROTECT, related_name="observations")
    index = models.PositiveIntegerField()
    body = models.TextField()  # a rules Observation


class Assignment(Fact):
    lifecycle = ("state", "cause", "report", "started_at", "deadline", "ended_at", "joined")
    volatile = ("tries",)

    round = models.ForeignKey(Round, models.PROTECT, related_name="assignments")
    reviewer = models.CharField(max_length=100)
    role = models.CharField(max_length=12)
    kind = models.CharField(max_length=10)
    lens = models.CharField(max_length=100, blank=True)
    account = models.CharField(max_length=150, blank=True)  # of a remote reviewer
    person = models.BooleanField(default=False)
    stage = models.CharField(max_length=12)
    attempt = models.PositiveIntegerField(default=1)
    required = models.BooleanField(default=True)
    trial = models.BooleanField(default=False)
    reused = models.BooleanField(default=False)
    subjects = models.JSONField(default=list)
    packet_blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")

    state = models.CharField(max_length=10, default=AssignmentState.OPEN.value)
    cause = models.TextField(blank=True)
    report = models.ForeignKey(Report, models.PROTECT, null=True, related_name="assignments")
    started_at = models.DateTimeField(null=True)  # null while an earlier stage is still at work
    deadline = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    joined = models.BooleanField(default=False)

    tries = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["state", "account"])]


class Alert(Fact):
    """A security blocker, as first reported on its seat."""

    volatile = ("is_open",)

    seat = models.ForeignKey(Seat, models.PROTECT, related_name="alerts")
    round = models.ForeignKey(Round, models.PROTECT, related_name="alerts")
    observation = models.OneToOneField(Observation, models.PROTECT, related_name="alert")
    reviewer = models.CharField(max_length=100)
    title = models.TextField()
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)
    anchor = models.CharField(max_length=64, blank=True)  # a digest of its line, to know it again when lines shift
    is_open = models.BooleanField(default=True)  # repeats its finding's standing, for the inbox

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(is_open=True), name="open_alerts")]
