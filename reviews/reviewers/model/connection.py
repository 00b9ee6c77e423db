"""Requests to a model, tried again while there is time and dropped as soon as the round stops."""

import asyncio
import json
import random
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from reviews.reviewers.job import Once
from reviews.reviewers.model import chat_completions, messages, responses
from reviews.reviewers.model.conversation import Conversation, NoReport, Overflow, ToolsRejected, Turn
from reviews.reviewers.model.endpoint import Endpoint
from reviews.reviewers.model.faults import Fault, read_fault
from reviews.rules.vocabulary import AssignmentState
from reviews.secrets.masking import mask, masked_line

FIRST_WAIT = 0.5
CACHE_WAIT = 10.0
_STATUSES = {"overloaded_error": 529, "api_error": 500, "rate_limit_error": 429}  # of errors inside a stream
_PROTOCOLS = {"openai": chat_completions, "anthropic": messages}
_CONNECT_SECONDS = 10
_STOP_POLL_SECONDS = 0.25
# No tokeniser packs code and English this tightly, so a lower count means that text was dropped.
_MOST_BYTES_PER_TOKEN = 6
_MOST_CROWDED_TRIES = 3
_KEY_LINE = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{60,76}={0,2}(?![\w+/])")
_queues: dict[str, threading.Lock] = {}  # by address, for servers that have no room for several requests


class Connection:
    """The client is asynchronous only because cancelling closes the socket, which stops the server's work too."""

    def __init__(self, endpoint: Endpoint, deadline: float, stop: threading.Event, once: Once | None = None) -> None:
        self.endpoint, self.deadline, self.stop = endpoint, deadline, stop
        self._once = once or Once()
        self.turns: list[Turn] = []
        self._protocol = _PROTOCOLS[endpoint.provider]
        self._rejected: set[str] = set()
        self._crowded = 0
        # Each request repeats all that was said before it.
        self._mask = cache(partial(_masked, known=[endpoint.key] if endpoint.has_secret_key else []))

    def __enter__(self) -> Self:
        endpoint, parts = self.endpoint, urlsplit(self.endpoint.url)
        plain = endpoint.local and parts.scheme == "http"
        try:
            self._url = self._address()
            headers = httpx2.Headers({name: value for name, value in self._protocol.headers(endpoint).items() if value})
            headers.update(endpoint.custom_headers)
            # Redirects are not followed, since the key would go with them. Loopback needs no proxy and no certificates.
            timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
            self._client = httpx2.AsyncClient(headers=headers, timeout=timeout, trust_env=not plain, verify=not plain)
        except (httpx2.InvalidURL, ValueError, OSError, ImportError) as error:
            remedy = "Check base_url, and the proxy and certificate variables in the environment."
            raise NoReport(endpoint.scrub(f"No client could be set up: {error}."), remedy) from None
        self._runner = asyncio.Runner()
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self._runner.run(self._client.aclose())

    def _address(self) -> httpx2.URL:
        """The query stays at the end, where Azure wants its api-version."""
        parts = urlsplit(self.endpoint.url)
        return httpx2.URL(parts._replace(path=self._protocol.path(parts.path.rstrip("/"))).geturl())

    def check_time(self) -> None:
        if self.stop.is_set():
            raise NoReport("It was stopped before it reported.", state=AssignmentState.MISSING)
        if time.monotonic() >= self.deadline:
            remedy = "Raise the reviewer's timeout, or use a faster model."
            raise NoReport(f"{self.endpoint.name} did not report by its deadline.", remedy, AssignmentState.MISSING)

    def send(self, conversation: Conversation) -> Turn:
        """The one way to a model, so that no secret reaches it by another."""
        retrying = Retrying(
            retry=retry_if_exception_type(Fault),
            wait=_wait,
            stop=lambda state: state.attempt_number >= _fault(state).tries or self._is_too_late(state),
            sleep=self._sleep,
            retry_error_callback=self._give_up,
        )
        turn = retrying(self._send_once, conversation.with_texts(self._mask))
        self.turns.append(turn)
        if turn.may_truncate and turn.tokens and _looks_truncated(turn.tokens.input, conversation):
            raise Overflow(f"{self.endpoint.address} kept only {turn.tokens.input:,} tokens of the prompt.")
        return turn

    def _send_once(self, conversation: Conversation) -> Turn:
        self.check_time()
        body = self._protocol.write(self.endpoint, conversation, self._rejected)
        fields = self.endpoint.settings.request
        body = _overlay(body, responses.as_its_own(fields) if self._protocol is responses else fields)
        try:
            with self._in_turn(), self._after_first(conversation) as has_begun:
                return self._read(self._runner.run(self._post(body, has_begun)))
        except Fault as fault:
            if not self._adapt(fault, body, conversation):
                raise
        return self._send_once(conversation)

    def _is_too_late(self, state: RetryCallState) -> bool:
        return time.monotonic() + state.upcoming_sleep >= self.deadline

    def _sleep(self, seconds: float) -> None:
        self.stop.wait(seconds)

    def _give_up(self, state: RetryCallState) -> None:
        fault, tried = _fault(state), state.attempt_number
        if tried < fault.tries:
            raise fault.as_failure(self.endpoint, "The next try would come after the deadline.")
        raise fault.as_failure(self.endpoint, f"It was tried {tried} times." if tried > 1 else "")

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        queue = _queues.setdefault(self.endpoint.address, threading.Lock()) if self._crowded else threading.Lock()
        while not queue.acquire(timeout=_STOP_POLL_SECONDS):
            self.check_time()
        try:
            yield
        finally:
            queue.release()

    @contextmanager
    def _after_first(self, conversation: Conversation) -> Iterator[threading.Event]:
        """Anthropic caches a packet once its first answer begins. Lenses that ask before then each pay to write it."""
        cached = (self.endpoint.address, self.endpoint.name, conversation.shared, repr(conversation.schema))
        first, has_begun = self._once(_race, *cached)
        if self._protocol is messages and not first.acquire(blocking=False):
            give_up = time.monotonic() + CACHE_WAIT
            while not has_begun.wait(_STOP_POLL_SECONDS) and time.monotonic() < give_up:
                self.check_time()
        try:
            yield has_begun
        finally:
            has_begun.set()

    async def _exchange(self, body: dict[str, Any], has_begun: threading.Event) -> httpx2.Response:
        async with self._client.stream("POST", self._url, json=body) as response:
            has_begun.set()
            await response.aread()
        return response

    async def _post(self, body: dict[str, Any], has_begun: threading.Event) -> httpx2.Response:
        request = asyncio.ensure_future(self._exchange(body, has_begun))
        try:
            while not (await asyncio.wait([request], timeout=_STOP_POLL_SECONDS))[0]:
                self.check_time()
            return request.result()
        except (httpx2.RequestError, OSError) as error:
            raise Fault(None, str(error) or type(error).__name__) from None
        finally:
            request.cancel()
            await asyncio.gather(request, return_exceptions=True)

    def _read(self, response: httpx2.Response) -> Turn:
        text = response.content.decode(errors="replace")
        try:
            answer = json.loads(text)
        except (ValueError, RecursionError):
            answer = text
        if not response.is_success:
            raise read_fault(response.status_code, answer, response.headers)
        try:
            if response.headers.get("content-type", "").startswith("text/event-stream"):
                answer = messages.assemble(
                    json.loads(event.data) for event in httpx2.EventSource(response) if event.data
                )
                if answer is None:
                    raise Fault(None, "its answer broke off")
            # Gateways that have already sent 200 put the provider's error in the body.
            if error := answer.get("error"):
                code = error.get("code") or _STATUSES.get(error.get("type", "")) if isinstance(error, dict) else None
                raise read_fault(code if isinstance(code, int) else 200, answer, {})
            turn: Turn = self._protocol.read(answer)
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, httpx2.SSEError):
            raise Fault(200, f"this is not a model's answer: {text}") from None
        if turn.worth_repeating:
            self.turns.append(replace(turn, text=""))  # it is paid for all the same
            raise Fault(200, f"the model's reply did not fit its form ({turn.cut_off})", repeatable=True)
        scrub = self.endpoint.scrub
        model = scrub(turn.model)[:200] if isinstance(turn.model, str) else None
        return replace(turn, text=scrub(turn.text), refusal=scrub(turn.refusal), model=model)

    def _adapt(self, fault: Fault, body: dict[str, Any], conversation: Conversation) -> bool:
        """Whether the request can be put in a way that this server takes. Replies are validated either way."""
        if fault.is_crowded and self._crowded < _MOST_CROWDED_TRIES:
            self._crowded += 1
            return True
        if fault.is_overflow:
            raise Overflow(fault.describe(self.endpoint))
        if fault.asks_for_responses and self._protocol is chat_completions and not conversation.exchanges:
            self._protocol = responses
            self._url = self._address()
            return True
        known = len(self._rejected)
        if fault.rejects_schema and body.keys() & {"response_format", "output_config", "text"}:
            self._rejected.add("schema")
        elif fault.status == 400 and "max_completion_tokens" in fault.words and "max_tokens" in body:
            self._rejected.add("max_tokens")
        elif fault.rejects_tools and "tools" in body and not conversation.exchanges:
            remedy = "Use a model and a server that can call tools, or set tools = false for this reviewer."
            raise ToolsRejected(fault.describe(self.endpoint), remedy)
        return len(self._rejected) > known


def _race(*_: str) -> tuple[threading.Lock, threading.Event]:
    return threading.Lock(), threading.Event()


def _masked(text: str, known: list[str]) -> str:
    """A hunk or a search result can show lines of a private key without the header that gives it away."""
    return _KEY_LINE.sub(lambda line: masked_line(line[0]), mask(text, known))


def _fault(state: RetryCallState) -> Fault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, Fault)
    return fault


def _wait(state: RetryCallState) -> float:
    asked = _fault(state).wait
    # The spread keeps a panel's reviewers from coming back all at once.
    return (wait_exponential(FIRST_WAIT)(state) if asked is None else asked) * random.uniform(1, 1.25)


def _looks_truncated(tokens: int, conversation: Conversation) -> bool:
    """Ollama cuts a prompt to its window or to half of it, or drops whole messages from the front, the brief first."""
    fills_a_window = any(-2 <= tokens - 2**power <= 4 for power in range(11, 21))  # windows are powers of two as a rule
    shrank = any(earlier.turn.tokens and tokens < earlier.turn.tokens.input for earlier in conversation.exchanges)
    return fills_a_window or shrank or tokens * _MOST_BYTES_PER_TOKEN < conversation.size


def _overlay(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """The operator's fields add to a request, and never replace what the ledger put there."""
    merged = extra | body
    for key in extra.keys() & body.keys():
        if isinstance(extra[key], dict) and isinstance(body[key], dict):
            merged[key] = extra[key] | body[key]
    return merged
