from django.db import models

from reviews.models.base import Fact
from reviews.models.repositories import Repository
from reviews.models.rounds import Override, Round


class Merge(Fact):
    """A pull request or branch went in, and where its review stood at that moment."""

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="merges")
    kind = models.CharField(max_length=15)
    name = models.CharField(max_length=500)  # as its artifact is named, or would have been
    head = models.CharField(max_length=64)
    commit = models.CharField(max_length=64, blank=True)  # the one that it became on the base
    title = models.TextField(blank=True)
    url = models.TextField(blank=True)
    author = models.CharField(max_length=255, blank=True)
    merged_by = models.CharField(max_length=255, blank=True)
    merged_at = models.DateTimeField()
    recorded_by = models.CharField(max_length=150)

    round = models.ForeignKey(Round, models.PROTECT, null=True, related_name="merges")  # whose verdict was in force
    outcome = models.CharField(max_length=20, blank=True)
    stale = models.BooleanField(default=False)  # that verdict is for another head
    override = models.ForeignKey(Override, models.PROTECT, null=True, related_name="merges")
    open_blockers = models.JSONField(default=list)  # the ids of their appearances

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "kind", "name", "head"], name="one_merge_per_head")
        ]
        indexes = [models.Index(fields=["repository", "merged_at"])]
