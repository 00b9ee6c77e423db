"""Choosing the forge. No other shared module imports one."""

from reviews.config import load_config
from reviews.forges.github.remote import GitHub
from reviews.forges.remote import Remote
from reviews.models import GitHubLink


def client(link: GitHubLink) -> Remote:
    return remote_for(link.slug)


def remote_for(slug: str) -> Remote:
    return GitHub(load_config().github, slug)
