"""A desk whose repository is connected to the stand-in."""

import hashlib
import hmac
import json
from contextlib import suppress

import tomli_w
from django.test import Client
from django.utils import timezone

from reviews.actions.admin.repositories import configure_repository
from reviews.actions.opening.request import Request
from reviews.actions.pipeline.waking import foreground
from reviews.forges.incoming.following import follow
from reviews.forges.incoming.reading import prepare_pull
from reviews.forges.links import configure_link, connect
from reviews.forges.outgoing.delivery import deliver
from reviews.models import GitHubDelivery, GitHubLink, PullRequest
from tests.factories import ADMIN

SECRET = "a webhook secret"


def configure(home, hub, **settings):
    top = {name: settings.pop(name) for name in ("public_url", "stranded_minutes", "policy") if name in settings}
    (home / "config.toml").write_text(tomli_w.dumps(top | {"github": {"url": hub.url, **settings}}))


def signed(event, payload, secret=SECRET):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    signature = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return body, {"X-GitHub-Event": event, "X-Hub-Signature-256": signature}


def pull_event(hub, number, action):
    return {"action": action, "number": number, "repository": {"full_name": hub.slug}}


def upload(repo, hub):
    with hub.lock:
        repo.run("push", "-q", "--force", str(hub.bare), "HEAD")
        hub.follow_branches()
    return repo.head


class Team:
    """Live, under the desk's policy `test`. The branch `change` is on the stand-in, with no pull request yet."""

    def __init__(self, desk, hub):
        self.desk, self.hub, self.repository = desk, hub, desk.repository
        desk.repo.run("push", "-q", str(hub.bare), "main", "change")
        connect(ADMIN, hub.slug, desk.repository)
        configure_link(ADMIN, desk.repository, mode="live")
        configure_repository(ADMIN, desk.repository, policy="test")
        desk.use("gate", "a", verdict={"majors_to_block": 1})

    @property
    def link(self):
        return GitHubLink.objects.get()

    @property
    def head(self):
        return self.desk.repo.head

    def pull(self, body="", **options):
        self.number = self.hub.open_pull("change", body, **options)
        return self.number

    def push(self, message="Rework", **lines):
        self.desk.push(message, **lines)
        return upload(self.desk.repo, self.hub)

    def open(self, **request):
        if not hasattr(self, "number"):
            self.pull()
        with foreground():
            return prepare_pull(self.desk.teammate, self.repository, self.number, Request(**request))()

    def review(self, **request):
        """One round to its record, with all of it delivered."""
        round = self.open(**request)
        deliver()
        record = self.desk.run(round)
        deliver()
        return record

    def webhook(self, action):
        body, headers = signed("pull_request", pull_event(self.hub, self.number, action))
        answer = Client().post("/api/v1/github/webhook/", body, "application/json", headers=headers)
        assert answer.status_code == 202, answer.content

    def chores(self):
        """What a server would do by itself. Gives the newest round's record."""
        with foreground():
            follow()
        deliver()
        for round in self.repository.rounds.filter(state="running"):
            self.desk.run(round)
        deliver()
        with suppress(self.repository.rounds.model.DoesNotExist):
            return self.desk.record(self.repository.rounds.latest("id"))

    def later(self):
        """Every wait and lease has run out."""
        GitHubDelivery.objects.update(due_at=timezone.now())
        GitHubLink.objects.update(paused_until=None, lease_until=None, poll_at=None)
        PullRequest.objects.filter(due_at__isnull=False).update(due_at=timezone.now())

    def delivery(self, kind):
        return GitHubDelivery.objects.filter(kind=kind).exclude(state="superseded").latest("id")

    @property
    def status(self):
        return self.hub.status(self.head)

    @property
    def reviews(self):
        return [one for one in self.hub.reviews[self.number] if one["user"]["login"].startswith("ledger")]

    @property
    def anchors(self):
        return [(one.get("start_line"), one["line"]) for one in self.hub.inline[self.number]]
