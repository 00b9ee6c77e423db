from django.db import models

from reviews.models.base import Act, Fact
from reviews.models.packed import PackedTextField
from reviews.models.repositories import Repository

# Above any number that a forge will give, so the two never collide.
FIRST_OWN_TICKET = 9_000_001


class Ticket(Fact):
    """Every action on a ticket's seats, rounds and findings locks this row first."""

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="tickets")
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="one_ticket_per_number")]


class TicketText(Act):
    """A version of what a ticket says. The newest holds."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="texts")
    title = models.TextField(blank=True)
    body = models.TextField(blank=True)
    reference = models.CharField(max_length=100, blank=True, db_index=True)
    criteria = models.JSONField(default=list)


class Blob(Fact):
    """A diff, file, packet, reply or record, stored once for its ticket. `digest` is that of the text as it came."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="blobs")
    digest = models.CharField(max_length=64)
    text = PackedTextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "digest"], name="one_blob_per_digest")]


class WorkItem(Fact):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="work_items")
    number = models.PositiveIntegerField()
    title = models.TextField()
    round = models.ForeignKey("Round", models.PROTECT, related_name="work_items")
    finding = models.OneToOneField("Finding", models.PROTECT, related_name="work_item")
    parent = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "number"], name="one_work_item_per_number")]


class WorkItemMark(Act):
    """The newest holds, until the finding is resolved."""

    class Kind(models.TextChoices):
        OPEN = "open"
        UNDER_WAY = "under_way"
        BLOCKED = "blocked"
        WAIVED = "waived"

    work_item = models.ForeignKey(WorkItem, models.PROTECT, related_name="marks")
    kind = models.CharField(max_length=10, choices=Kind)
