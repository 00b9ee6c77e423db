"""Repositories and pull requests as people name them. An address only ever supplies a name and a number."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from reviews.config import GitHubSettings
from reviews.errors import Refusal

_SLUG = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}/(?!\.\.?(?:/|$))[A-Za-z0-9._-]{1,100}"
_PULL_PATH = re.compile(rf"({_SLUG})/pulls?/([1-9][0-9]{{0,8}})(?:/.*|\.diff|\.patch)?", re.IGNORECASE)
_SCP_LIKE = re.compile(r"[\w.-]+@([\w.-]+):(.*)")


class PullAddress(NamedTuple):
    slug: str  # owner/name
    number: int


def is_address(text: str) -> bool:
    return text.strip().lower().startswith(("https://", "http://"))


def pull_address(url: str, settings: GitHubSettings) -> PullAddress:
    if named := _PULL_PATH.fullmatch(_path_on_github(url, settings)):
        return PullAddress(named[1], int(named[2]))
    raise Refusal("bad_pull_request", f"That is not a pull request. Write {settings.url}/OWNER/NAME/pull/NUMBER.")


def repository_slug(text: str, settings: GitHubSettings) -> str:
    """From `owner/name`, a page's address, or a git remote."""
    text = text.strip()
    if remote := _SCP_LIKE.fullmatch(text):
        text = f"ssh://{remote[1]}/{remote[2]}"
    slug = (_path_on_github(text, settings) if "://" in text else text).strip("/").removesuffix(".git")
    if not re.fullmatch(_SLUG, slug):
        raise Refusal("bad_repository", "A repository on GitHub is written OWNER/NAME.")
    return slug


def _path_on_github(url: str, settings: GitHubSettings) -> str:
    try:
        given, ours = urlsplit(url.strip()), urlsplit(settings.url)
        same_port = given.scheme == "ssh" or given.port == ours.port
    except ValueError:
        raise Refusal("bad_pull_request", "That is not a valid address.") from None
    if (given.hostname or "").removeprefix("www.") != ours.hostname or not same_port:
        raise Refusal(
            "other_github",
            f"That address is not on {settings.url}, the only GitHub that is given the credentials. "
            "For GitHub Enterprise, set `url` under [github] in config.toml.",
        )
    return given.path.removeprefix(ours.path).strip("/")
