"""What the pages keep for a person between requests. It is private, and no part of the record."""

from django.conf import settings
from django.db import models

from reviews.models.findings import Finding


class TriageDraft(models.Model):
    """A decision that a person has not submitted yet. It follows its finding into the next round."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="drafts")
    route = models.CharField(max_length=10)
    reason = models.TextField(blank=True)
    before_merge = models.JSONField(default=list)  # the id, route and reason of each draft that a merge set aside
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "finding"], name="one_draft_per_finding")]


class FormDraft(models.Model):
    """What a person has typed into a form and not sent yet."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    page = models.CharField(max_length=64)  # a digest of the form's address
    fields = models.JSONField(default=dict)  # each name with its value, as a browser posts them
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "page"], name="one_draft_per_page")]


class FormReceipt(models.Model):
    """A post that is being carried out, or has been."""

    post = models.CharField(max_length=64, unique=True)  # a digest of its sender, address and fields
    location = models.TextField(blank=True)  # where it led; empty until it has ended
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
