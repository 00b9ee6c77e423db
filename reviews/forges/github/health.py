"""Whether the connection to GitHub works."""

from reviews.errors import Refusal
from reviews.forges.github.mirrors import mirror_of
from reviews.forges.github.queries import NEVER_RETRIED, client, failures
from reviews.forges.github.remote.pulls import full_name
from reviews.models import GitHubLink
from reviews.reviewers.health import Health
from reviews.rules.text import counted


def check_link(link: GitHubLink) -> Health:
    """It only reads. A permission to write shows itself in the first delivery that needs it."""
    github = client(link)
    try:
        name = full_name(github)
        for pull in github.get("pulls", state="all", per_page=1):
            for listing in ("status", "check-runs"):
                github.get(f"commits/{pull['head']['sha']}/{listing}", per_page=1)
        github.get("issues", per_page=1)
        mirror_of(link, github).check_access()
        found = f"In {link.mode} mode, as {github.login}."
    except Refusal as refusal:
        return Health(False, refusal.message)
    if name != link.slug:
        return Health(
            False, f"It is now named {name}.", f"review-ledger github connect {name} --repo {link.repository.name}"
        )
    if failed := failures(link).exclude(kind__in=NEVER_RETRIED).count():
        return Health(
            False,
            f"{found} {counted(failed, 'delivery', 'deliveries')} failed.",
            "review-ledger github deliveries --failed",
        )
    return Health(True, found)
