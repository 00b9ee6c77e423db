from django.conf import settings
from django.db import models

from reviews.models.findings import Finding


class TriageDraft(models.Model):
    """A decision that a person has not submitted yet. It follows its finding into the next round."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="drafts")
    route = models.CharField(max_length=10)
    reason = models.TextField(blank=True)
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "finding"], name="one_draft_per_finding")]
