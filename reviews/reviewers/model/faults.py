"""What a server's error means. Compatible servers agree on little but their words."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from reviews.reviewers.model.conversation import NoReport
from reviews.reviewers.model.endpoint import Endpoint
from reviews.rules.text import shorten

_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|maximum model length|request too large"
    r"|exceeds the maximum number of tokens|too many (input )?tokens",
    re.I,
)
_SCHEMA = re.compile(r"response_format|schema|output_config|output.format|structured.output|grammar", re.I)
_TOOLS = re.compile(r"\btools?\b|tool_choice|function.calling", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_error", re.I)
_MASKED_KEY = re.compile(r"\bsk-[\w*.-]{6,}")


@dataclass(eq=False)
class Fault(Exception):
    status: int | None  # None where no answer came
    words: str
    wait: float | None = None  # what the server asked for
    repeatable: bool = False

    @property
    def is_overflow(self) -> bool:
        if self.status == 429:
            return "request too large" in self.words.lower()
        return self.status == 413 or self._is_about(_OVERFLOW)

    @property
    def is_crowded(self) -> bool:
        """llama.cpp shares one context among the requests under way, and fails them all when it is full."""
        return self.status == 500 and self.is_overflow

    @property
    def rejects_schema(self) -> bool:
        return self._is_about(_SCHEMA)

    @property
    def asks_for_responses(self) -> bool:
        return self.status in (400, 404) and bool(re.search(r"v1/responses|responses api", self.words, re.I))

    @property
    def rejects_tools(self) -> bool:
        return self._is_about(_TOOLS)

    @property
    def tries(self) -> int:
        """How often the same request is worth sending."""
        if self.status is None or self.repeatable:
            return 3
        if _NO_CREDIT.search(self.words) or not (self.status in (408, 409, 429) or self.status >= 500):
            return 1
        return 6 if self.wait is None else 12

    def describe(self, endpoint: Endpoint) -> str:
        words = shorten(_MASKED_KEY.sub("[key]", " ".join(endpoint.scrub(self.words).split())), 400).rstrip(".")
        if self.status is None:
            return f"{endpoint.address} could not be reached: {words}."
        what = " (rate limited)" if self.status == 429 and self.tries > 1 else ""
        return f"{endpoint.address} answered {self.status}{what}: {words or 'no cause is given'}."

    def as_failure(self, endpoint: Endpoint, remark: str = "") -> NoReport:
        return NoReport(f"{self.describe(endpoint)} {remark}".strip(), self._remedy(endpoint))

    def _is_about(self, subject: re.Pattern[str]) -> bool:
        # llama.cpp answers 500 to some requests that it cannot serve.
        return self.status in (400, 404, 422, 500, 501) and bool(subject.search(self.words))

    def _remedy(self, endpoint: Endpoint) -> str:
        if self.status is None:
            return "Check base_url, and that the server is running."
        if _NO_CREDIT.search(self.words) or self.status == 402:
            return "Add credit to the account, or raise its spending limit."
        if self.status in (401, 403) and endpoint.key:
            return f"Check the key in {endpoint.key_variable}, and that it may use {endpoint.name}."
        if self.status in (401, 403):
            return "No key was sent. Set api_key_env to the name of the variable that holds the key for this address."
        if self.status == 404 or (self.status < 400 and not self.repeatable):
            return f"Check that the server has a model named {endpoint.name}, and base_url (it often ends in /v1)."
        if self.tries > 1:
            return "Ask again later: only the reviewers that did not report will run."
        return "Check this model's settings in config.toml."


def read_fault(status: int, body: Any, headers: Mapping[str, str]) -> Fault:
    error = body.get("error", body) if isinstance(body, dict) else body
    if isinstance(error, dict) and error.get("message"):
        code = error["code"] if isinstance(error.get("code"), str) else error.get("type")
        error = f"{error['message']} ({code})" if code else error["message"]
    return Fault(status, str(error or ""), _wait(headers))


def _wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
