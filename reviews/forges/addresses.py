"""Repositories and pull requests as people name them. An address only ever supplies a name and a number."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from reviews.config import ForgeSettings
from reviews.errors import Refusal

_OWNER = r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}"
_SLUG = _OWNER + r"/(?!\.\.?(?:/|$))[A-Za-z0-9._-]{1,100}"
_PULL_PATH = re.compile(rf"({_SLUG})/pulls?/([1-9][0-9]{{0,8}})(?:/.*|\.diff|\.patch)?", re.IGNORECASE)
_SCP_LIKE = re.compile(r"[\w.-]+@([\w.-]+):(.*)")


class PullAddress(NamedTuple):
    slug: str  # owner/name
    number: int


def is_address(text: str) -> bool:
    return text.strip().lower().startswith(("https://", "http://"))


def pull_address(url: str, settings: ForgeSettings) -> PullAddress:
    if named := _PULL_PATH.fullmatch(_path_on(url, settings)):
        return PullAddress(named[1], int(named[2]))
    raise Refusal("bad_pull_request", f"That is not a pull request. Write {settings.url}/OWNER/NAME/pull/NUMBER.")


def repository_slug(text: str, settings: ForgeSettings) -> str:
    """From `owner/name`, a page's address, or a git remote."""
    text = text.strip()
    if remote := _SCP_LIKE.fullmatch(text):
        text = f"ssh://{remote[1]}/{remote[2]}"
    slug = (_path_on(text, settings) if "://" in text else text).strip("/").removesuffix(".git")
    if not re.fullmatch(_SLUG, slug):
        raise Refusal("bad_repository", f"A repository on {settings.forge} is written OWNER/NAME.")
    return slug


def plain_login(text: str) -> str:
    if not re.fullmatch(_OWNER, login := text.strip().removeprefix("@")):
        raise Refusal("bad_login", f"'{login[:100]}' is not a person's login.")
    return login


def number_in(address: str, slug: str, settings: ForgeSettings) -> int | None:
    """None unless it is the address of one of that repository's pull requests."""
    named = pull_address(address, settings) if is_address(address) else None
    return named.number if named and named.slug.lower() == slug.lower() else None


def is_on(url: str, settings: ForgeSettings) -> bool:
    try:
        given, ours = urlsplit(url.strip()), urlsplit(settings.url)
        same_place = given.scheme == "ssh" or (given.port == ours.port and given.path.startswith(f"{ours.path}/"))
    except ValueError:
        raise Refusal("bad_pull_request", "That is not a valid address.") from None
    return (given.hostname or "").removeprefix("www.") == ours.hostname and same_place


def _path_on(url: str, settings: ForgeSettings) -> str:
    if not is_on(f"{url.strip()}/", settings):
        where = f"{settings.url}, the only" if settings.url else "a"
        raise Refusal(
            "other_github",
            f"That address is not on {where} {settings.forge} that is given the credentials. "
            f"To use its host, set `url` under [{settings.forge.lower()}] in config.toml.",
        )
    given = urlsplit(url.strip())
    return given.path.removeprefix("" if given.scheme == "ssh" else urlsplit(settings.url).path).strip("/")
