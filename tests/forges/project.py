"""A desk whose repository is on either forge, and is followed as a server would follow it."""

from django.contrib.auth.models import User
from django.utils import timezone

from reviews.actions.admin.repositories import configure_repository
from reviews.actions.pipeline.waking import foreground
from reviews.forges.commands.accounts import link_account
from reviews.forges.incoming.following import follow
from reviews.forges.incoming.polling import poll_link
from reviews.forges.links import configure_link, connect
from reviews.forges.outgoing.delivery import deliver
from reviews.models import Forge, GitHubDelivery, GitHubLink
from tests.factories import ADMIN
from tests.serving import eventually


class Project:
    """Live, under the desk's policy `test`. The branch `change` is on the forge, with no pull request yet."""

    def __init__(self, desk, host):
        self.desk, self.host, self.repository = desk, host, desk.repository
        host.upload(desk.repo, "main", "change")
        connect(ADMIN, host.slug, desk.repository, forge=Forge(host.kind))
        configure_link(ADMIN, desk.repository, mode="live")
        configure_repository(ADMIN, desk.repository, policy="test")
        desk.use("gate", "a", verdict={"majors_to_block": 1})

    @property
    def link(self):
        return GitHubLink.objects.get(repository=self.repository)

    @property
    def head(self):
        return self.desk.repo.head

    @property
    def status(self):
        return self.host.status(self.head)

    def pull(self, body=""):
        self.number = self.host.open_pull("change", body)
        return self.number

    def link_people(self, *actors):
        for actor in actors:
            link_account(ADMIN, Forge(self.host.kind), actor.name, User.objects.get(pk=actor.user_id))

    def push(self, **lines):
        """Gives the record of the round on the new head."""
        self.desk.push(**lines)
        return self.upload()

    def upload(self):
        self.host.upload(self.desk.repo, "change")
        return eventually(lambda: (record := self.serve()).head == self.head and record, what="a round on the push")

    def say(self, login, body):
        """Gives what the ledger answers."""
        before = len(self.host.said(self.number))
        self.host.comment(self.number, login, body)
        self.serve()
        return "\n".join(self.host.said(self.number)[before:])

    def serve(self):
        """One turn of all that a server does, with no webhook. Gives the newest round's record."""
        with foreground():
            poll_link(self.link)
            follow()
        self.deliver()
        for round in self.repository.rounds.filter(state="running"):
            self.desk.run(round)
        self.deliver()
        newest = self.repository.rounds.order_by("id").last()
        return newest and self.desk.record(newest)

    def deliver(self):
        GitHubDelivery.objects.update(due_at=timezone.now())
        deliver()

    @property
    def unsent(self):
        return list(GitHubDelivery.objects.filter(state__in=["pending", "failed"]).values_list("kind", "note"))
