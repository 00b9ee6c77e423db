from django.db import models

from reviews.models.base import Act, Fact
from reviews.models.tickets import Blob, Ticket


class Seat(Fact):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="seats")
    surface = models.CharField(max_length=10)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "surface"], name="one_seat_per_surface")]

    @property
    def key(self) -> str:
        return f"{self.surface}/{self.ticket.number}"


class Generation(Fact):
    """The one with the highest number is the active one."""

    seat = models.ForeignKey(Seat, models.PROTECT, related_name="generations")
    number = models.PositiveIntegerField(default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["seat", "number"], name="one_generation_per_number")]

    @property
    def key(self) -> str:
        return self.seat.key + (f"#{self.number}" if self.number > 1 else "")


class Retirement(Act):
    generation = models.OneToOneField(Generation, models.PROTECT, related_name="retirement")


class Vacancy(Act):
    """Earlier rounds are known of, and cannot be rebuilt."""

    seat = models.ForeignKey(Seat, models.PROTECT, related_name="vacancies")
    after_round = models.BigIntegerField(default=0)  # the id of the seat's newest round at the time


class Artifact(Fact):
    class State(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"
        MERGED = "merged"

    lifecycle = ("head", "state")

    seat = models.ForeignKey(Seat, models.PROTECT, related_name="artifacts")
    kind = models.CharField(max_length=15)
    name = models.CharField(max_length=500, db_index=True)
    head = models.CharField(max_length=64, blank=True)  # the newest that the ledger has heard of
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["seat", "kind", "name"], name="one_artifact_per_name")]


class Replacement(Act):
    old = models.OneToOneField(Artifact, models.PROTECT, related_name="replacement")
    new = models.ForeignKey(Artifact, models.PROTECT, related_name="replaces")
    after_round = models.BigIntegerField(default=0)


class Grant(Act):
    """A lead's leave to go past a limit."""

    class Kind(models.TextChoices):
        ROUND = "round"
        SIZE = "size"

    artifact = models.ForeignKey(Artifact, models.PROTECT, related_name="grants")
    kind = models.CharField(max_length=10, choices=Kind)
    after_round = models.BigIntegerField(default=0)


class Revision(Fact):
    artifact = models.ForeignKey(Artifact, models.PROTECT, related_name="revisions")
    head = models.CharField(max_length=64, db_index=True)
    base = models.CharField(max_length=64, blank=True)
    diff = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    fingerprint = models.CharField(max_length=64, db_index=True)  # a pure rebase leaves it as it was

    class Meta:
        constraints = [models.UniqueConstraint(fields=["artifact", "head", "base"], name="one_revision_per_head")]


class Snapshot(Fact):
    """A file as it was at a revision, so that the record opens after the commits are gone."""

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="snapshots")
    path = models.TextField()
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")
