"""Choosing the forge. No other shared module imports one."""

from reviews.config import ForgeSettings, load_config
from reviews.errors import Refusal
from reviews.forges.addresses import is_on
from reviews.forges.gitea.remote import Gitea
from reviews.forges.github.remote import GitHub
from reviews.forges.remote import Remote
from reviews.models import Forge, GitHubLink


def client(link: GitHubLink) -> Remote:
    return remote_for(link.kind, link.slug)


def remote_for(forge: Forge, slug: str) -> Remote:
    config = load_config()
    return Gitea(config.gitea, slug) if forge == Forge.GITEA else GitHub(config.github, slug)


def settings_of(forge: Forge) -> ForgeSettings:
    config = load_config()
    return config.gitea if forge == Forge.GITEA else config.github


def forge_at(address: str) -> Forge:
    """The one that a page's address is on."""
    if forge := next((one for one in reversed(Forge) if is_on(address, settings_of(one))), None):
        return forge
    known = " or ".join(filter(None, (settings_of(one).url for one in Forge)))
    raise Refusal(
        "other_github",
        f"That address is not on {known}, and credentials go nowhere else. "
        "For GitHub Enterprise or Gitea, set `url` under [github] or [gitea] in config.toml.",
    )
