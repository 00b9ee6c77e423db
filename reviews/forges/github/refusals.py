"""What GitHub's refusals mean, and what to change."""

import time
from collections.abc import Mapping
from typing import Any

from reviews.errors import Refusal
from reviews.forges.errors import ForgeError, RateLimited, Unavailable
from reviews.rules.text import clean, shorten

_SHORTEST_LIMIT_WAIT = 60.0
_LONGEST_LIMIT_WAIT = 3_600.0
# The first word of a path that is found here names the permission that the request takes.
_PERMISSIONS = {
    "merge": "Contents",
    "git": "Contents",
    "check-runs": "Checks",
    "actions": "Actions",
    "status": "Commit statuses",
    "statuses": "Commit statuses",
    "pulls": "Pull requests",
    "graphql": "Pull requests",
    "issues": "Issues",
}


def explained(verb: str, path: str, status: int, headers: Mapping[str, str], body: Any) -> Refusal:
    said = _said(body)
    if status == 429 or (status == 403 and ("retry-after" in headers or "rate limit" in said.lower())):
        return RateLimited("GitHub", _limit_wait(headers))
    if status >= 500:
        return Unavailable(f"GitHub answered {status} to {verb} {path}.")
    if status == 401:
        message = f"GitHub does not accept the credentials ({said}). Renew the token, or check the App's id and key."
        return ForgeError("github_credentials", message, status, said)
    words = path.split("/")[4:] or path.split("/")
    needed = next((name for word, name in _PERMISSIONS.items() if word in words), "Metadata")
    if status == 403 and "not accessible" in said:
        level = "read" if verb == "GET" or "graphql" in words else "read and write"
        message = f"GitHub says: {said}. Give the token or App the permission '{needed}: {level}'."
        return ForgeError("github_permission", message, status, said)
    return ForgeError("github_refused", f"GitHub answered {status}: {said}", status, said)


def _said(body: Any) -> str:
    if not isinstance(body, dict):
        return "no reason given"
    details = [
        one.get("message") or one.get("code") if isinstance(one, dict) else one for one in body.get("errors", [])
    ]
    parts = [str(part) for part in (body.get("message"), *details) if part]
    return shorten(clean(": ".join(parts)), 500) or "no reason given"


def _limit_wait(headers: Mapping[str, str]) -> float:
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if after.isdigit():
        return min(float(after), _LONGEST_LIMIT_WAIT)
    until_reset = float(reset) - time.time() if headers.get("x-ratelimit-remaining") == "0" and reset.isdigit() else 0
    return min(max(until_reset, _SHORTEST_LIMIT_WAIT), _LONGEST_LIMIT_WAIT)
