"""A ledger elsewhere. Each call of the backend becomes one request, and nothing is kept here."""

import json
import os
import re
from collections.abc import Callable
from functools import cached_property, partial
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib import request
from urllib.error import HTTPError

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from ledger import __version__
from ledger.cli.terminal.progress import live_progress
from ledger.cli.terminal.screen import note
from reviews.backend.for_clients import FOR_CLIENTS
from reviews.caller import calling_agent
from reviews.errors import PersonNeeded, Refusal
from reviews.rules.vocabulary import RoundState
from reviews.sources.git import Git

_ADDRESS = re.compile(r"(https://[^\s/@]+|http://(127(\.\d+){3}|localhost|\[::1\])(:\d+)?)(/[^\s?#]*)?", re.IGNORECASE)
_ONLY_READ = ("rounds.record", "branches.newest_round")
_BETWEEN_LOOKS = 2  # seconds


class _NoRedirects(request.HTTPRedirectHandler):
    """The token goes to the address that was named, and to no other."""

    def redirect_request(self, *given: Any) -> None:
        return None


class Server:
    def __init__(self, url: str) -> None:
        self.url, self._token = url.strip().rstrip("/"), os.environ.get("REVIEW_LEDGER_TOKEN", "").strip()
        if not _ADDRESS.fullmatch(self.url):
            raise Refusal("bad_server", "Name the server as https://HOST. Plain http would show the token to others.")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise Refusal("token_required", f"Set REVIEW_LEDGER_TOKEN to a token of {self.url}.")
        if not re.fullmatch(r"[1-9]\d{0,5}", seconds := os.environ.get("REVIEW_LEDGER_TIMEOUT") or "60"):
            raise Refusal("bad_environment", "REVIEW_LEDGER_TIMEOUT is a whole number of seconds.")
        self._seconds, self.folder = int(seconds), Path()

    def call(self, function: str, *arguments: Any, **named: Any) -> Any:
        """Where that sets a round running, it waits until the round needs somebody else."""
        if function not in FOR_CLIENTS:
            raise Refusal("local_only", f"That works only where the ledger is, and not through {self.url}.")
        agent = calling_agent()
        body = {
            "arguments": arguments,
            "named": named,
            "checkout_names": self._names,
            "agent": agent[0] if agent else "",
        }
        answer = self._ask(f"commands/{function}/", to_json(body))
        try:
            result = TypeAdapter(FOR_CLIENTS[function]).validate_python(answer["result"])
        except (KeyError, ValidationError):
            raise self._not_a_ledger() from None
        is_running = isinstance(result, dict) and result.get("state") == RoundState.RUNNING
        return self._awaited(result) if is_running and function not in _ONLY_READ else result

    def _awaited(self, record: dict[str, Any]) -> dict[str, Any]:
        id = record["id"]
        try:
            with live_progress() as show:
                while record.get("state") == RoundState.RUNNING:
                    show(self.call("rounds.progress", id))
                    record = self._ask(f"rounds/{id}/?wait={_BETWEEN_LOOKS}", waits=_BETWEEN_LOOKS)
                show(self.call("rounds.progress", id))
        except (KeyboardInterrupt, Refusal):
            note(f"Round {id} goes on at the server. The same command takes it up again.")
            raise
        return record

    @cached_property
    def _names(self) -> list[str]:
        """Two clones of one project share their remote's name, whatever their folders are called."""
        git = Git(self.folder)
        places = [git.maybe("config", "remote.origin.url"), git.maybe("rev-parse", "--show-toplevel")]
        names = [re.split(r"[/:]", place.rstrip("/").removesuffix(".git").rstrip("/"))[-1] for place in places if place]
        return [name for name in names if name]

    def _ask(self, path: str, body: bytes | None = None, waits: int = 0) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": f"review-ledger/{__version__}"}
        asked = request.Request(f"{self.url}/api/v1/{path}", body, headers | {"Content-Type": "application/json"})
        # Plain http is for this machine only, so it must not go by way of a proxy.
        proxies = request.ProxyHandler({} if self.url.lower().startswith("http:") else None)
        try:
            with request.build_opener(_NoRedirects, proxies).open(asked, timeout=self._seconds + waits) as answer:
                return self._document(answer.read())
        except HTTPError as error:
            raise self._refusal(error) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            said = (
                f"did not answer within {self._seconds} s"
                if isinstance(cause, TimeoutError)
                else f"cannot be reached ({cause})"
            )
            raise Refusal("server_unavailable", f"{self.url} {said}. Trying again opens no second round.") from None

    def _document(self, data: bytes) -> dict[str, Any]:
        try:
            return dict(json.loads(data))
        except (ValueError, TypeError):
            raise self._not_a_ledger() from None

    def _not_a_ledger(self) -> Refusal:
        return Refusal("bad_server", f"{self.url} does not answer as a Review Ledger of this release does.")

    def _refusal(self, error: HTTPError) -> Refusal:
        if error.headers.get_content_type() != "application/problem+json":
            moved = f" It points to {error.headers['Location']}." if error.headers.get("Location") else ""
            return Refusal("server_unavailable", f"{self.url} answered {error.code} {error.reason}.{moved}")
        problem = self._document(error.read())
        code, detail = str(problem.get("code")), str(problem.get("detail"))
        if error.code == 401:
            return Refusal(code, f"{self.url} refuses REVIEW_LEDGER_TOKEN. {detail}")
        return (PersonNeeded if code == "round_cap" else Refusal)(code, detail)


class Part:
    """Stands for a module of the backend."""

    def __init__(self, server: Server, name: str) -> None:
        self._server, self._name = server, name

    def __getattr__(self, function: str) -> Callable[..., Any]:
        return partial(self._server.call, f"{self._name}.{function}")
