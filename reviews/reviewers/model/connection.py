"""Requests to a model, tried again while there is time and dropped as soon as the round stops."""

import asyncio
import importlib
import itertools
import json
import random
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import ModuleType
from typing import Any, Self

from reviews.reviewers.model.conversation import Conversation, NoReport, Overflow, ToolsRejected, Turn
from reviews.reviewers.model.endpoint import Endpoint
from reviews.reviewers.model.faults import Fault, read_fault
from reviews.rules.vocabulary import AssignmentState

FIRST_WAIT = 0.5
_PROTOCOLS = {"openai": "chat_completions", "anthropic": "messages"}
_CONNECT_SECONDS = 10
_STOP_POLL_SECONDS = 0.25
# No tokeniser packs code and English this tightly, so a lower count means that text was dropped.
_MOST_BYTES_PER_TOKEN = 6
# Threads that import a package with cycles at the same time can see it half made.
_importing = threading.Lock()
_MOST_CROWDED_TRIES = 3
_queues: dict[str, threading.Lock] = {}  # by address, for servers that have no room for several requests


def preload(models: Iterable[str]) -> None:
    """Import the clients of these `provider:name` models, so that forked workers share them."""
    for provider in {model.partition(":")[0] for model in models}.intersection(_PROTOCOLS):
        _protocol(provider)


def _protocol(provider: str) -> ModuleType:
    with _importing:
        return importlib.import_module(f"{__package__}.{_PROTOCOLS[provider]}")


class Connection:
    """The clients are asynchronous only because cancelling closes the socket, which stops the server's work too."""

    def __init__(self, endpoint: Endpoint, deadline: float, stop: threading.Event) -> None:
        self.endpoint, self.deadline, self.stop = endpoint, deadline, stop
        self.turns: list[Turn] = []
        self._rejected: set[str] = set()
        self._crowded = 0

    def __enter__(self) -> Self:
        self._protocol = _protocol(self.endpoint.provider)
        import httpx2

        plain = self.endpoint.local and self.endpoint.url.startswith("http:")
        try:
            # Redirects are not followed, since the key would go with them. Loopback needs no proxy and no certificates.
            timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
            http = httpx2.AsyncClient(timeout=timeout, trust_env=not plain, verify=not plain)
            self._client = self._protocol.connect(self.endpoint, http)
        except (httpx2.InvalidURL, ValueError, OSError, ImportError) as error:
            remedy = "Check base_url, and the proxy and certificate variables in the environment."
            raise NoReport(self.endpoint.scrub(f"No client could be set up: {error}."), remedy) from None
        self._runner = asyncio.Runner()
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self._runner.run(self._client.close())

    def check_time(self) -> None:
        if self.stop.is_set():
            raise NoReport("It was stopped before it reported.", state=AssignmentState.MISSING)
        if time.monotonic() >= self.deadline:
            remedy = "Raise the reviewer's timeout, or use a faster model."
            raise NoReport(f"{self.endpoint.name} did not report by its deadline.", remedy, AssignmentState.MISSING)

    def send(self, conversation: Conversation) -> Turn:
        tries = itertools.count(1)
        while True:
            self.check_time()
            body = self._protocol.write(self.endpoint, conversation, self._rejected)
            try:
                with self._in_turn():
                    turn = self._read(self._runner.run(self._post(_overlay(body, self.endpoint.settings.request))))
            except Fault as fault:
                if not self._adapt(fault, body):
                    self._wait(fault, next(tries))
                continue
            self.turns.append(turn)
            if turn.may_truncate and turn.tokens and _looks_truncated(turn.tokens.input, conversation.size):
                raise Overflow(f"{self.endpoint.address} kept only {turn.tokens.input:,} tokens of the prompt.")
            return turn

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        queue = _queues.setdefault(self.endpoint.address, threading.Lock()) if self._crowded else threading.Lock()
        while not queue.acquire(timeout=_STOP_POLL_SECONDS):
            self.check_time()
        try:
            yield
        finally:
            queue.release()

    async def _post(self, body: dict[str, Any]) -> bytes:
        # Bytes, since the clients' own types would let a compatible server's odd answer through unchecked.
        request = asyncio.ensure_future(self._client.post(self._protocol.PATH, body=body, cast_to=bytes))
        try:
            while not (await asyncio.wait([request], timeout=_STOP_POLL_SECONDS))[0]:
                self.check_time()
            return request.result()
        except self._protocol.StatusError as error:
            raise read_fault(error.status_code, error.body, error.response.headers) from None
        except self._protocol.Unreachable as error:
            raise Fault(None, str(error.__cause__ or "") or str(error)) from None
        finally:
            request.cancel()
            await asyncio.gather(request, return_exceptions=True)

    def _read(self, content: bytes) -> Turn:
        text = content.decode(errors="replace")
        try:
            answer = json.loads(text)
            # Gateways that have already sent 200 put the provider's error in the body.
            if error := answer.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                raise read_fault(code if isinstance(code, int) else 200, answer, {})
            turn: Turn = self._protocol.read(answer)
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
            raise Fault(200, f"this is not a model's answer: {text}") from None
        scrub = self.endpoint.scrub
        model = scrub(turn.model)[:200] if isinstance(turn.model, str) else None
        return replace(turn, text=scrub(turn.text), refusal=scrub(turn.refusal), model=model)

    def _adapt(self, fault: Fault, body: dict[str, Any]) -> bool:
        """Whether the request can be put in a way that this server takes. Replies are validated either way."""
        if fault.is_crowded and self._crowded < _MOST_CROWDED_TRIES:
            self._crowded += 1
            return True
        if fault.is_overflow:
            raise Overflow(fault.describe(self.endpoint))
        known = len(self._rejected)
        if fault.rejects_schema and body.keys() & {"response_format", "output_config"}:
            self._rejected.add("schema")
        elif fault.status == 400 and "max_completion_tokens" in fault.words and "max_tokens" in body:
            self._rejected.add("max_tokens")
        elif fault.rejects_tools and "tools" in body and len(body["messages"]) == 1:
            remedy = "Use a model and a server that can call tools, or set tools = false for this reviewer."
            raise ToolsRejected(fault.describe(self.endpoint), remedy)
        return len(self._rejected) > known

    def _wait(self, fault: Fault, tried: int) -> None:
        if tried >= fault.tries:
            raise fault.as_failure(self.endpoint, f"It was tried {tried} times." if tried > 1 else "")
        # The spread keeps a panel's reviewers from coming back all at once.
        wait = (FIRST_WAIT * 2 ** (tried - 1) if fault.wait is None else fault.wait) * random.uniform(1, 1.25)
        if time.monotonic() + wait >= self.deadline:
            raise fault.as_failure(self.endpoint, "The next try would come after the deadline.")
        self.stop.wait(wait)


def _looks_truncated(tokens: int, prompt_bytes: int) -> bool:
    """Ollama cuts a prompt to its window or to half of it, and windows are powers of two as a rule."""
    fills_a_window = any(-2 <= tokens - 2**power <= 4 for power in range(11, 21))
    return fills_a_window or tokens * _MOST_BYTES_PER_TOKEN < prompt_bytes


def _overlay(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """The operator's fields add to a request, and never replace what the ledger put there."""
    merged = extra | body
    for key in extra.keys() & body.keys():
        if isinstance(extra[key], dict) and isinstance(body[key], dict):
            merged[key] = extra[key] | body[key]
    return merged
