from django.conf import settings
from django.db import models

from reviews.models.base import Act, Fact


class Repository(Fact):
    lifecycle = (
        *("git_dir", "host", "policy", "due_days"),
        *("forbid_self_override", "authors_may_clear", "commands_on_forks"),
    )

    name = models.CharField(max_length=100, unique=True)
    git_dir = models.TextField(blank=True)  # empty where changes arrive only as diffs and documents
    host = models.CharField(max_length=255, blank=True)  # the machine whose disk holds git_dir
    policy = models.CharField(max_length=100, blank=True)  # empty for the default of config.toml
    forbid_self_override = models.BooleanField(default=False)
    authors_may_clear = models.BooleanField(null=True)  # their own blockers, although another lead could decide
    commands_on_forks = models.BooleanField(default=False)
    due_days = models.JSONField(null=True)  # by severity, the days that a finding may stay open
    sample = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class Membership(Fact):
    lifecycle = ("role",)

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, blank=True)  # empty once it is taken away

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "user"], name="one_role_per_repository")]


class AccessChange(Act):
    """Accounts and tokens are no facts, so each repository that one reaches keeps what was done to it."""

    class Kind(models.TextChoices):
        ADMIN = "admin"
        ACTIVE = "active"
        TOKEN = "token"

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="access_changes")
    kind = models.CharField(max_length=10, choices=Kind)
    account = models.CharField(max_length=150)
    holds = models.BooleanField()  # from now on
    token = models.BigIntegerField(null=True)


class Account(models.Model):
    """What the ledger knows of a user beyond Django's own columns."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="account")
    is_bot = models.BooleanField(default=False)
    time_zone = models.CharField(max_length=64, blank=True)
    aliases = models.JSONField(default=list, blank=True)  # the addresses and logins that they author changes under
