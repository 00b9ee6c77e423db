"""Whether the connection to a forge works."""

from reviews.errors import Refusal
from reviews.forges.clients import client
from reviews.forges.fetching import mirror_of
from reviews.forges.queries import NEVER_RETRIED, failures
from reviews.models import GitHubLink
from reviews.reviewers.health import Health
from reviews.rules.text import counted


def check_link(link: GitHubLink) -> Health:
    """It only reads. A permission to write shows itself in the first delivery that needs it."""
    remote = client(link)
    try:
        if (name := remote.full_name()) != link.slug:
            return Health(
                False, f"It is now named {name}.", f"{link.command} connect {name} --repo {link.repository.name}"
            )
        remote.check_reading()
        mirror_of(link, remote).default_tip()
        found = f"In {link.mode} mode, as {remote.login}."
    except Refusal as refusal:
        return Health(False, refusal.message)
    if failed := failures(link).exclude(kind__in=NEVER_RETRIED).count():
        return Health(
            False,
            f"{found} {counted(failed, 'delivery', 'deliveries')} failed.",
            f"{link.command} deliveries --failed",
        )
    return Health(True, found)
