from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.utils import timezone

from reviews.models.journal import Event
from reviews.models.repositories import Repository


class FeedEnd(models.Model):
    """The one row whose lock puts events in the order of the feed."""

    position = models.BigIntegerField(default=0)


class Webhook(models.Model):
    class Form(models.TextChoices):
        JSON = "json", "JSON"
        SLACK = "slack", "Slack message"

    url = models.TextField()
    secret = models.CharField(max_length=60)  # kept as it is, since it signs
    form = models.CharField(max_length=10, choices=Form, default=Form.JSON)
    repository = models.ForeignKey(Repository, models.PROTECT, null=True, related_name="webhooks")  # null for all
    kinds = models.JSONField(default=list)
    removed = models.BooleanField(default=False)
    created_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def host(self) -> str:
        """All of its address that is shown again. The rest is often a secret."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def label(self) -> str:
        """Tells two on one host apart, and gives away too little of the address to guess it."""
        return f"{self.pk}: {self.host}" + (f"/…{self.url[-4:]}" if len(urlsplit(self.url).path) > 16 else "")


class Delivery(models.Model):
    """An event on its way to a webhook, or by email to a user."""

    class State(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"

    event = models.ForeignKey(Event, models.PROTECT, null=True, related_name="deliveries")  # null for a test
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="deliveries")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="deliveries")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    tries = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    fault = models.TextField(blank=True)  # of the last try
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"])]
