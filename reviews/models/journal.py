from django.db import models

from reviews.models.base import Act, Fact
from reviews.models.repositories import Repository


class Chain(models.Model):
    """The end of a repository's journal. Locking this row puts its writers in order."""

    repository = models.OneToOneField(Repository, models.PROTECT, related_name="chain")
    sequence = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, blank=True)


class Entry(models.Model):
    """`text` says who did what and when, with a digest of every row that they wrote. `hash` covers it."""

    id = models.BigAutoField(primary_key=True)
    repository = models.ForeignKey(Repository, models.PROTECT, related_name="entries")
    sequence = models.BigIntegerField()
    text = models.TextField()
    previous = models.CharField(max_length=64, blank=True)
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "sequence"], name="one_entry_per_sequence")]


class RedactionPermit(models.Model):
    """Exists only inside a redaction's transaction, where it lets that transaction rewrite facts."""


class Redaction(Act):
    """A secret was taken out of this repository's facts. Its journal entry holds their new digests."""

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="redactions")
    rows = models.PositiveIntegerField()


class Event(Fact):
    """Something that people and bots may want to be told."""

    volatile = ("position",)

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="events", db_index=False)
    round = models.ForeignKey("Round", models.PROTECT, related_name="events")
    kind = models.CharField(max_length=30)
    data = models.JSONField(default=dict)
    position = models.BigIntegerField(null=True, unique=True)  # in the feed, given after its commit

    class Meta:
        indexes = [models.Index(fields=["repository", "position"])]
