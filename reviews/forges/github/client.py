"""Requests to one repository on the configured GitHub. Nothing here retries or sleeps: callers reschedule."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from reviews.config import GitHubSettings, home
from reviews.errors import Refusal
from reviews.forges.errors import ForgeError, RateLimited, Unavailable
from reviews.forges.github.refusals import explained
from reviews.forges.tokens import token_of
from reviews.rules.text import decode

if TYPE_CHECKING:
    from github.Auth import Auth
    from github.Requester import Requester

_PAGE = 100
_MOST_PAGES = 100
_TIMEOUT = 20
_INSTALLATION_SECONDS = 50 * 60  # of the hour that its token lasts


@dataclass
class _Identity:
    token: str
    login: str = ""
    until: float = float("inf")


_identities: dict[tuple[str, ...], _Identity] = {}


class Client:
    """For one thread. It uses PyGithub's requester, since its objects make further requests unasked."""

    def __init__(self, settings: GitHubSettings, slug: str) -> None:
        self.settings, self.slug = settings, slug

    def get(self, path: str, **query: Any) -> Any:
        return self._request("GET", self._inside(path), query=query)[1]

    def find(self, path: str) -> Any:
        """None if it is not there."""
        try:
            return self.get(path)
        except ForgeError as error:
            if error.status in (404, 410):
                return None
            raise

    def write(self, verb: str, path: str, **body: Any) -> Any:
        return self._request(verb, self._inside(path), body=body or None)[1]

    def each(self, path: str, within: str = "", **query: Any) -> Iterator[Any]:
        """The items of a list, a page at a time. Pages are counted here, so no address in an answer is followed."""
        for page in range(1, _MOST_PAGES + 1):
            headers, data = self._request("GET", self._inside(path), query=query | {"per_page": _PAGE, "page": page})
            yield from data[within] if within else data
            if 'rel="next"' not in headers.get("link", ""):
                return
        raise ForgeError("limit_exceeded", f"GitHub lists over {_PAGE * _MOST_PAGES:,} items under {path}.")

    def graphql(self, query: str, **variables: Any) -> Any:
        asked = {"query": query, "variables": variables}
        answer = self._request("POST", self._requester.graphql_url, body=asked)[1]
        if any(error.get("type") == "RATE_LIMITED" for error in answer.get("errors", [])):
            raise RateLimited("GitHub", 60)
        if answer.get("errors"):
            raise explained("POST", "/graphql", 403, {}, answer)
        return answer["data"]

    def lacks_credentials(self) -> str:
        """What this process lacks, without asking GitHub. Empty if nothing."""
        try:
            if not self.settings.app_id:
                _token(self.settings)
        except Refusal as refusal:
            return refusal.message
        return ""

    @property
    def token(self) -> str:
        return self._identity.token

    @property
    def login(self) -> str:
        """The account that the ledger writes as."""
        if not self._identity.login:
            try:
                self._identity.login = self._request("GET", "/user")[1]["login"]
            except ForgeError as error:
                if error.code != "github_permission":
                    raise
                self._identity.login = "github-actions[bot]"  # a workflow's token belongs to no user
        return self._identity.login

    def _inside(self, path: str) -> str:
        """A path is within the repository, unless it starts with a slash."""
        return quote(path) if path.startswith("/") else f"/repos/{self.slug}/{quote(path)}".rstrip("/")

    def _request(self, verb: str, path: str, query: Any = None, body: Any = None) -> tuple[dict[str, Any], Any]:
        try:
            with self._explaining(verb, path):
                return self._requester.requestJsonAndCheck(verb, path, parameters=query, input=body)
        except ForgeError as error:
            if error.status == 401:
                _identities.pop(self._identity_key, None)
            raise

    @contextmanager
    def _explaining(self, verb: str, path: str) -> Iterator[None]:
        from github import GithubException

        try:
            yield
        except GithubException as error:
            raise explained(verb, path, error.status, error.headers or {}, error.data) from None
        except (OSError, ValueError) as error:  # the requests library's errors, and an answer that is cut off
            raise Unavailable(f"{self.settings.api} gave no usable answer ({type(error).__name__}).") from None
        except RuntimeError as error:  # a redirect elsewhere, which PyGithub does not follow
            raise ForgeError("github_answer", f"{error}. Check `url` under [github].") from None

    @cached_property
    def _requester(self) -> "Requester":
        from github.Auth import Token

        return self._connect(Token(self.token))

    def _connect(self, auth: "Auth") -> "Requester":
        from github import Github

        unhurried: dict[str, Any] = {"retry": None, "seconds_between_requests": None, "seconds_between_writes": None}
        return Github(auth=auth, base_url=self.settings.api, timeout=_TIMEOUT, **unhurried).requester

    @cached_property
    def _identity_key(self) -> tuple[str, ...]:
        if self.settings.app_id:
            return (self.settings.api, str(self.settings.app_id), self.slug)
        return (self.settings.api, _token(self.settings))

    @cached_property
    def _identity(self) -> _Identity:
        key = self._identity_key
        if key not in _identities or _identities[key].until < time.time():
            _identities[key] = self._installation() if self.settings.app_id else _Identity(key[1])
        return _identities[key]

    def _installation(self) -> _Identity:
        app, where = self._connect(_app_key(self.settings)), self._inside("installation")
        try:
            with self._explaining("GET", where):
                installed = app.requestJsonAndCheck("GET", where)[1]
                tokens = f"/app/installations/{installed['id']}/access_tokens"
                issued = app.requestJsonAndCheck("POST", tokens, input={"repositories": [self.slug.split("/")[1]]})[1]
        except ForgeError as error:
            if error.status != 404:
                raise
            message = f"The App {self.settings.app_id} is not installed on {self.slug}. Install it, or check the name."
            raise ForgeError("github_not_installed", message) from None
        return _Identity(issued["token"], f"{installed['app_slug']}[bot]", time.time() + _INSTALLATION_SECONDS)


def _token(settings: GitHubSettings) -> str:
    return token_of(settings, otherwise=", or `app_id` and `private_key_file` under [github] in config.toml")


def _app_key(settings: GitHubSettings) -> "Auth":
    from github.Auth import AppAuth
    from jwt import PyJWTError

    path = home() / Path(settings.private_key_file).expanduser()
    try:
        key = AppAuth(str(settings.app_id), decode(path.read_bytes()) or "empty")
        key.create_jwt()
    except OSError as error:
        raise Refusal("github_credentials", f"The App's key {path} cannot be read: {error.strerror}.") from None
    except (PyJWTError, ValueError, TypeError, AttributeError):
        raise Refusal("github_credentials", f"{path} is not a private key. Use the App's .pem file.") from None
    return key
