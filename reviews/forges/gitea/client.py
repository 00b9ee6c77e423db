"""Requests to one repository on the configured Gitea. Nothing here retries or sleeps: callers reschedule."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urljoin

from reviews.config import GiteaSettings
from reviews.errors import Refusal
from reviews.forges.errors import ForgeError, RateLimited, Unavailable
from reviews.forges.tokens import token_of
from reviews.rules.text import clean, shorten

if TYPE_CHECKING:
    from requests import PreparedRequest, Response

_PAGE = 50  # a server may give fewer
_MOST_PAGES = 200
_TIMEOUT = 60  # a review's inline comments are stored one by one, and a merge is made within its request

_logins: dict[tuple[str, str], str] = {}


class Client:
    """For one thread. A path is within the repository, unless it starts with a slash."""

    def __init__(self, settings: GiteaSettings, slug: str) -> None:
        self.settings, self.slug, self._api = settings, slug, f"{settings.url}/api/v1"

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self._request("GET", path, query=query))

    def find(self, path: str) -> Any:
        """None if it is not there."""
        try:
            return self.get(path)
        except ForgeError as error:
            if error.status == 404:
                return None
            raise

    def write(self, verb: str, path: str, **body: Any) -> Any:
        answer = self._request(verb, path, body=body or None)
        return self._json(answer) if answer.content else None

    def each(self, path: str, within: str = "", **query: Any) -> Iterator[Any]:
        """The items of a list. Only some lists link to their next page, but all say how long they are."""
        given = 0
        for page in range(1, _MOST_PAGES + 1):
            answer = self._request("GET", path, query=query | {"limit": _PAGE, "page": page})
            items = (self._json(answer)[within] if within else self._json(answer)) or []
            yield from items
            given += len(items)
            total = answer.headers.get("X-Total-Count", "")
            # Of a list within an object, the count is only that of the page.
            if not items or (total.isdigit() and given >= int(total) and not within):
                return
        raise ForgeError("limit_exceeded", f"Gitea lists over {given:,} items under {path}.")

    def lacks_credentials(self) -> str:
        try:
            _token(self.settings)
        except Refusal as refusal:
            return refusal.message
        return ""

    @cached_property
    def token(self) -> str:
        return _token(self.settings)

    @property
    def login(self) -> str:
        if (key := (self._api, self.token)) not in _logins:
            _logins[key] = self.get("/user")["login"]
        return _logins[key]

    def _request(self, verb: str, path: str, query: Any = None, body: Any = None) -> "Response":
        path = quote(path if path.startswith("/") else f"/repos/{self.slug}/{path}").rstrip("/")
        answer = self._send(verb, self._api + path, query, body)
        # It answers so for a repository's old name. The token follows only within the same API.
        moved = urljoin(answer.url, answer.headers["Location"]) if answer.is_redirect else ""
        if verb == "GET" and moved.startswith(f"{self._api}/repos/"):
            answer = self._send(verb, moved, None, None)
        if answer.status_code >= 300:
            raise _explained(verb, path, answer)
        return answer

    def _send(self, verb: str, url: str, query: Any, body: Any) -> "Response":
        import requests

        token = self.token

        def signed(request: "PreparedRequest") -> "PreparedRequest":
            """As a plain header, the token would lose against an entry in the user's .netrc."""
            request.headers["Authorization"] = f"token {token}"
            return request

        try:
            return requests.request(
                verb, url, params=query, json=body, auth=signed, timeout=_TIMEOUT, allow_redirects=False
            )
        except requests.RequestException as error:
            raise Unavailable(f"{self.settings.url} gave no usable answer ({type(error).__name__}).") from None

    def _json(self, answer: "Response") -> Any:
        try:
            return answer.json()
        except ValueError:
            raise Unavailable(f"{self._api} did not answer in JSON. Check `url` under [gitea].") from None


def _token(settings: GiteaSettings) -> str:
    if not settings.url:
        raise Refusal("no_github_credentials", "Set `url` under [gitea] in config.toml to your Gitea's address.")
    return token_of(settings)


def _explained(verb: str, path: str, answer: "Response") -> Refusal:
    status = answer.status_code
    try:
        said = shorten(clean(str(answer.json()["message"])), 500).rstrip(".") or "no reason given"
    except (ValueError, KeyError, TypeError):
        said = "no reason given"
    if status == 429:  # from a proxy, since Gitea has no limit of its own
        after = answer.headers.get("Retry-After", "")
        return RateLimited("Gitea", min(float(after), 3_600) if after.isdigit() else 60)
    if status >= 500:
        return Unavailable(f"Gitea answered {status} to {verb} {path}.")
    if status < 400:
        advice = "Connect the repository to its new name, or check `url` under [gitea]."
        return ForgeError("github_moved", f"Gitea sends {path} elsewhere. {advice}", status, said)
    if status == 401:
        message = f"Gitea does not accept the token ({said}). Renew it."
        return ForgeError("github_credentials", message, status, said)
    if status == 403:
        message = f"Gitea forbids {verb} {path}: {said}. Check the token's scopes, and its account's role."
        return ForgeError("github_permission", message, status, said)
    return ForgeError("github_refused", f"Gitea answered {status}: {said}", status, said)
