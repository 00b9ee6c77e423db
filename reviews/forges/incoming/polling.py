"""Asking the forge what has changed. It never sends a lost webhook again, so this runs even where webhooks arrive."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from reviews.errors import Refusal
from reviews.forges.clients import client
from reviews.forges.commands.accounts import heard
from reviews.forges.errors import RateLimited
from reviews.forges.incoming.following import make_due
from reviews.forges.incoming.landings import follow_branches
from reviews.forges.outgoing.outbox import pause
from reviews.models import GitHubLink

_OVERLAP = timedelta(minutes=5)  # a forge's lists lag behind its writes
_SECOND = timedelta(seconds=1)


def poll() -> None:
    """Safe to run in any number of processes."""
    now = timezone.now()
    due = GitHubLink.objects.filter(Q(poll_at__isnull=True) | Q(poll_at__lte=now)).exclude(paused_until__gt=now)
    for link in list(due):
        remote = client(link)
        next_poll = now + timedelta(seconds=remote.settings.poll_seconds)
        if missing := remote.lacks_credentials():
            due.filter(pk=link.pk).exclude(fault=missing).update(fault=missing)
        elif due.filter(pk=link.pk).update(poll_at=next_poll):
            try:
                poll_link(link)
            except Refusal as refusal:
                GitHubLink.objects.filter(pk=link.pk).update(fault=refusal.message)
                if isinstance(refusal, RateLimited):
                    pause(link, refusal.wait)


def poll_link(link: GitHubLink) -> None:
    """One page of pull requests as a rule, and one fetch. Those untouched since the connection are left alone."""
    connected = link.created_at.replace(microsecond=0)
    since = max(connected, link.seen_until - _OVERLAP) if link.seen_until else connected
    newest = link.seen_until or connected
    remote, listening = client(link), heard(link).exists()
    for pull in remote.recent_pulls("all"):
        if pull.updated_at < since:
            break
        row = link.pulls.filter(number=pull.number).first()
        updated = pull.updated_at > (link.seen_until or connected)
        # Times are whole seconds, so a comment may have followed the last reading without changing this one.
        unheard = listening and (updated or not (row and row.heard_at) or pull.updated_at + _SECOND > row.heard_at)
        if unheard or (row.seen != pull.outline or (row.refusal and updated) if row else link.watch):
            make_due(link, pull.number)
        newest = max(newest, pull.updated_at)
    GitHubLink.objects.filter(pk=link.pk).update(seen_until=newest, fault="")
    follow_branches(link, remote)
