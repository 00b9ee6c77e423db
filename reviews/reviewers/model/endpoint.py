"""Where a model is, which key it gets, and how much it can read."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from reviews.config import Config, ModelSettings
from reviews.reviewers.model.conversation import NoReport
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.text import clean

_PROVIDER_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_CONTEXT_TOKENS = {"openai": 128_000, "anthropic": 200_000}
_REPLY_TOKENS = 32_000  # a model's thinking counts against it
# Numbered code runs at three bytes a token or more. A server that counts otherwise says so, and gets less.
_BYTES_PER_TOKEN = 3
# A shorter key is a placeholder such as "ollama", and hiding that word would garble reports.
_SHORTEST_SECRET = 8
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    key_variable: str  # empty where no key may be sent
    trusted: bool  # whether the provider's own variables in the environment are meant for it
    settings: ModelSettings

    @property
    def official(self) -> bool:
        return _origin(self.url) == _origin(_PROVIDER_URLS[self.provider])

    @property
    def has_secret_key(self) -> bool:
        return len(self.key) >= _SHORTEST_SECRET

    @property
    def local(self) -> bool:
        return _is_loopback(self.url)

    @property
    def address(self) -> str:
        """The URL without a password or a query, fit for a message."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def context_tokens(self) -> int:
        return self.settings.context_tokens or _CONTEXT_TOKENS[self.provider]

    @property
    def reply_tokens(self) -> int:
        return self.settings.max_output_tokens or max(1, min(_REPLY_TOKENS, self.context_tokens // 4))

    @property
    def prompt_bytes(self) -> int:
        return (self.context_tokens - min(self.reply_tokens, self.context_tokens // 2)) * _BYTES_PER_TOKEN

    def variable(self, name: str) -> str:
        """One of the provider's variables in the environment. They may hold a gateway's credentials."""
        return os.environ.get(f"{self.provider.upper()}_{name}", "").strip() if self.trusted else ""

    @property
    def custom_headers(self) -> dict[str, str]:
        lines = (line.partition(":") for line in self.variable("CUSTOM_HEADERS").splitlines() if ":" in line)
        return {name.strip(): value.strip() for name, _, value in lines}

    def scrub(self, text: str) -> str:
        """Servers quote the key that they reject."""
        for secret in (self.key, urlsplit(self.url).password or "", *self.custom_headers.values()):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[key]")
        return clean(text)


def find_endpoint(reviewer: Reviewer, config: Config) -> Endpoint:
    provider, _, name = (reviewer.model or "").partition(":")
    table = config.models.get(f"{provider}:{name}") or ModelSettings()
    usual = os.environ.get(f"{provider.upper()}_BASE_URL", "").strip() or _PROVIDER_URLS[provider]
    configured = table.base_url or usual
    url = reviewer.base_url or configured
    if _origin(url) is None:
        remedy = f"Set base_url or {provider.upper()}_BASE_URL to a URL such as http://127.0.0.1:11434/v1."
        raise NoReport(f"The address of {reviewer.model} is not an http or https URL.", remedy)

    # A key goes only to the address that it was named for. The provider's may also stay on this machine.
    trusted = _origin(url) in (_origin(usual), _origin(_PROVIDER_URLS[provider])) or _is_loopback(url)
    named = reviewer.api_key_env or (table.api_key_env if _origin(url) == _origin(configured) else None)
    if named and not _VARIABLE.fullmatch(named):
        raise NoReport(
            "api_key_env is not a variable's name.", "Give the name there, and keep the key in the variable."
        )
    variable = named or (f"{provider.upper()}_API_KEY" if trusted else "")
    key = os.environ.get(variable, "").strip()

    own = {name: getattr(reviewer, name) for name in ("context_tokens", "max_output_tokens", "family")}
    settings = table.model_copy(update={name: value for name, value in own.items() if value})
    endpoint = Endpoint(provider, name, url, key, variable, trusted, settings)
    if not key and (named or endpoint.official):
        shown = variable if variable.isupper() else "The variable that api_key_env names"
        raise NoReport(f"{shown} is not set.", f"Put the key for {reviewer.model} in it, where the ledger runs.")
    if not re.fullmatch(r"[!-~]*", key):
        raise NoReport(f"{variable} holds characters that no key has.", "Set it to the key alone, on one line.")
    return endpoint


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    except (ValueError, KeyError):
        return None
    return (parts.scheme, parts.hostname, port) if parts.hostname and parts.scheme in ("http", "https") else None


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
