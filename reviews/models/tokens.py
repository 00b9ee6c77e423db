from django.conf import settings
from django.db import models
from django.utils import timezone

from reviews.models.repositories import Repository


class Token(models.Model):
    """Only the secret's digest is kept. A token narrows what its account may do, and never widens it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12)  # the secret's first characters, to tell tokens apart
    repository = models.ForeignKey(Repository, models.PROTECT, null=True, related_name="tokens")  # null for any
    role = models.CharField(max_length=10)
    may_accept = models.BooleanField(default=False)
    created_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)

    @property
    def state(self) -> str:
        return "revoked" if self.revoked_at else "expired" if self.expires_at <= timezone.now() else "active"


class Receipt(models.Model):
    """The answer to a request with an Idempotency-Key, kept to be given again."""

    token = models.ForeignKey(Token, models.CASCADE, related_name="receipts")
    key = models.CharField(max_length=255)
    request = models.CharField(max_length=64)  # a digest of its route and body
    answer = models.TextField(blank=True)
    location = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "key"], name="one_receipt_per_key")]
