import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone

from reviews.models.base import Act, Fact
from reviews.models.findings import Finding
from reviews.models.repositories import Repository
from reviews.models.rounds import Round


class Forge(models.TextChoices):
    """Each is also the name of its command, and of its table in config.toml."""

    GITHUB = "github", "GitHub"
    GITEA = "gitea", "Gitea"


def new_mark() -> str:
    return secrets.token_hex(6)


class LinkSet(models.QuerySet["GitHubLink"]):
    def on(self, forge: Forge) -> "LinkSet":
        return self.filter(other_forge=None if forge == Forge.GITHUB else forge)


class GitHubLink(Fact):
    """A repository's counterpart on a forge. This table and two more are named after the first, and journals say so."""

    class Mode(models.TextChoices):
        SHADOW = "shadow"  # reads, and writes nothing
        LIVE = "live"

    lifecycle = ("slug", "mode", "watch")
    volatile = (
        "seen_until",
        "poll_at",
        "paused_until",
        "claim",
        "lease_until",
        "fault",
        "audited",
        "arrived",
        "arrived_at",
    )

    repository = models.OneToOneField(Repository, models.PROTECT, related_name="github")
    other_forge = models.CharField(max_length=10, null=True)  # noqa: DJ001 (null for GitHub, as in old digests)
    slug = models.CharField(max_length=201)  # owner/name
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.SHADOW)
    watch = models.BooleanField(default=True)  # opening or pushing to a pull request starts a round
    mark = models.CharField(max_length=12, default=new_mark)  # tells this ledger's comments from another ledger's

    seen_until = models.DateTimeField(null=True)  # by the forge's clock
    poll_at = models.DateTimeField(null=True)
    paused_until = models.DateTimeField(null=True)  # by a rate limit
    claim = models.CharField(max_length=32, blank=True)  # one process delivers at a time, which keeps writes in order
    lease_until = models.DateTimeField(null=True)
    fault = models.TextField(blank=True)  # why the last poll or fetch failed

    audited = models.CharField(max_length=64, blank=True)  # the default branch is accounted for up to this commit
    arrived = models.CharField(max_length=64, blank=True)  # and will be up to this one next
    arrived_at = models.DateTimeField(null=True)

    objects = LinkSet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["slug"], condition=models.Q(other_forge=None), name="one_link_on_github"),
            models.UniqueConstraint(fields=["other_forge", "slug"], name="one_link_elsewhere"),
        ]

    @property
    def kind(self) -> Forge:
        return Forge(self.other_forge or Forge.GITHUB)

    @property
    def forge(self) -> str:
        """As messages name it."""
        return str(self.kind.label)

    @property
    def command(self) -> str:
        return f"review-ledger {self.kind}"

    @property
    def is_live(self) -> bool:
        return self.mode == self.Mode.LIVE


class GitHubOrder(Act):
    """A person's word to merge a round's head, or to file a finding as an issue."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="github_orders")
    finding = models.OneToOneField(Finding, models.PROTECT, null=True, related_name="filing")


class ForgeAccount(models.Model):
    """An administrator's word that an account on a forge is this person. A login can change hands, so its id counts."""

    forge = models.CharField(max_length=10, choices=Forge)
    forge_id = models.BigIntegerField()
    login = models.CharField(max_length=255)  # when it was linked
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="forge_accounts")
    linked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["forge", "forge_id"], name="one_person_per_forge_account")]


class ForgeCommand(Act):
    """A linked person's `/ledger` comment. Its lines are the `reason`."""

    link = models.ForeignKey(GitHubLink, models.PROTECT, related_name="commands")
    pull_request = models.PositiveIntegerField()
    comment = models.BigIntegerField()
    login = models.CharField(max_length=255)
    refusal = models.CharField(max_length=50, blank=True)  # its code, if nothing was done
    answer = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "comment"], name="one_command_per_comment")]


class PullRequest(models.Model):
    """A pull request as it was last seen. Webhooks and polls only make it due for another look."""

    link = models.ForeignKey(GitHubLink, models.CASCADE, related_name="pulls")
    number = models.PositiveIntegerField()
    seen = models.TextField(blank=True)  # its head, base and state in one line
    head = models.CharField(max_length=64, blank=True)
    base_branch = models.TextField(blank=True)  # at its last round
    refusal = models.TextField(blank=True)  # why its head has no round
    heard_at = models.DateTimeField(null=True)  # when its comments were last read for commands
    due_at = models.DateTimeField(null=True, db_index=True)
    lease_until = models.DateTimeField(null=True)
    tries = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "number"], name="one_row_per_pull_request")]


class GitHubDelivery(models.Model):
    """The outbox. A row says what to bring up to date; the text is written from the record when it is sent."""

    class Kind(models.TextChoices):
        STATUS = "status"
        VERDICT = "verdict"
        DISMISSAL = "dismissal"
        ISSUE = "issue"
        MERGE = "merge"
        PUSH = "push"
        CLOSING = "closing"
        RETIREMENT = "retirement"
        BATCH = "batch"
        ANSWER = "answer"
        THREADS = "threads"
        QUEUE = "queue"

    class State(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        SUPERSEDED = "superseded"

    link = models.ForeignKey(GitHubLink, models.CASCADE, related_name="deliveries")
    round = models.ForeignKey(Round, models.CASCADE, null=True, related_name="github_deliveries")
    pull_request = models.PositiveIntegerField(null=True)
    kind = models.CharField(max_length=10, choices=Kind)
    subject = models.CharField(max_length=100)  # of two deliveries with one kind and subject, the later says it all
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    tries = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField(null=True, db_index=True)
    note = models.TextField(blank=True)  # what came of it, or why it failed
    url = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"]), models.Index(fields=["link", "kind", "subject"])]
