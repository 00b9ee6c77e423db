from django.db import models

from reviews.models.assignments import Assignment, Observation
from reviews.models.base import Act, Fact
from reviews.models.rounds import Round
from reviews.models.seats import Revision, Seat


class Finding(Fact):
    """An issue's identity on its seat. What is said about it belongs to its appearances."""

    seat = models.ForeignKey(Seat, models.PROTECT, related_name="findings")
    round = models.ForeignKey(Round, models.PROTECT, related_name="first_raised")
    prefix = models.CharField(max_length=12)
    serial = models.PositiveIntegerField()
    key = models.CharField(max_length=24)  # such as "i2-F3"
    same_as = models.ForeignKey("self", models.PROTECT, null=True, related_name="repeats")  # the first on any ticket

    class Meta:
        constraints = [models.UniqueConstraint(fields=["seat", "key"], name="one_id_per_seat")]


class AppearanceQuerySet(models.QuerySet["Appearance"]):
    def current(self) -> "AppearanceQuerySet":
        # Asked with `isnull`, PostgreSQL expects next to no rows, and reads them all to sort them.
        return self.filter(~models.Exists(Supersession.objects.filter(appearance=models.OuterRef("pk"))))


class Appearance(Fact):
    """A finding as one round's batch has it."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="appearances")
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="appearances")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")  # whose lines it points at
    title = models.TextField()
    detail = models.TextField(blank=True)
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)
    end_line = models.PositiveIntegerField(null=True)
    severity = models.CharField(max_length=10)
    category = models.TextField(blank=True)
    in_scope = models.BooleanField()
    agreement = models.PositiveIntegerField()
    alert = models.BooleanField(default=False)
    trial = models.BooleanField(default=False)
    traits = models.TextField()  # the other fields of its FindingRecord that the join decides
    anchor = models.CharField(max_length=32, null=True, db_index=True)  # noqa: DJ001 (a digest of its line of code)

    objects = AppearanceQuerySet.as_manager()


class Source(Fact):
    """An observation's place in a finding. The lead has position 0."""

    appearance = models.ForeignKey(Appearance, models.PROTECT, related_name="sources")
    observation = models.ForeignKey(Observation, models.PROTECT, related_name="sources")
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="sources")
    position = models.PositiveIntegerField()
    why = models.TextField(blank=True)


class Supersession(Act):
    """A split, a merge or a later report put other appearances in this one's place."""

    appearance = models.OneToOneField(Appearance, models.PROTECT, related_name="supersession")
    kind = models.CharField(max_length=10)
    into = models.JSONField(default=list)
