from django.conf import settings
from django.db import models
from django.utils import timezone


class SigningKey(models.Model):
    """A public key. The one with the highest number signs, and its private half is only in the data folder."""

    number = models.PositiveIntegerField(unique=True)
    pem = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)


class Identity(models.Model):
    """Who an account is at an OpenID Connect provider. Unlike a name or an address, `subject` is never reassigned."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_per_identity"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_per_provider"),
        ]
