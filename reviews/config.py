"""The data folder, and the operator's settings in its config.toml."""

import os
import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError, field_validator

from reviews.errors import Refusal
from reviews.rules.files import FileTable
from reviews.rules.limits import Limits
from reviews.rules.reviewer import Command
from reviews.rules.text import decode
from reviews.rules.values import Setting, explain


class ModelSettings(Setting):
    """One `[models."provider:name"]` table. A reviewer's own keys win over these."""

    base_url: str | None = None
    api_key_env: str | None = None
    context_tokens: PositiveInt | None = None
    max_output_tokens: PositiveInt | None = None
    family: str = ""
    input_price: NonNegativeFloat | None = Field(None, description="For a million tokens.")
    output_price: NonNegativeFloat | None = None
    cache_read_price: NonNegativeFloat | None = Field(None, description="By default, the input price.")
    cache_write_price: NonNegativeFloat | None = None
    max_total_tokens: PositiveInt = Field(1_000_000, description="Past this, an assignment starts no further part.")
    request: dict[str, Any] = Field({}, description="Further fields for each request, such as a temperature.")


class RepositorySettings(Setting):
    """One `[repositories.NAME]` table: what only the operator may say about a repository."""

    check: Command | None = None
    known_failures: list[str] = []
    rule_files: list[str] | None = None


class Config(Setting):
    public_url: str = Field(
        default_factory=lambda: os.environ.get("REVIEW_LEDGER_PUBLIC_URL", ""),
        validate_default=True,
        description="Where people reach the server, such as https://reviews.example.com. Empty if that is not known.",
    )
    trusted_proxy: str = Field("", description="The address of a proxy whose X-Forwarded-For and -Proto are believed.")
    policy: str = "panel"
    model: str | None = None
    rule_files: list[str] = ["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md"]
    deferred_warning: PositiveInt = 10
    stranded_minutes: PositiveFloat = Field(10, description="How long a round waits for a host with its repository.")
    limits: Limits = Field(default_factory=Limits)
    files: FileTable = Field(default_factory=FileTable)
    models: dict[str, ModelSettings] = {}
    repositories: dict[str, RepositorySettings] = {}

    @field_validator("public_url")
    @classmethod
    def _is_origin(cls, url: str) -> str:
        url = url.strip().rstrip("/").lower()
        if url and not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?", url):
            raise ValueError("write a scheme and a host, with no path, such as https://reviews.example.com")
        return re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", url)

    def repository(self, name: str) -> RepositorySettings:
        return self.repositories.get(name) or RepositorySettings()


def home() -> Path:
    named = os.environ.get("REVIEW_LEDGER_HOME")
    return Path(named).expanduser().absolute() if named else platformdirs.user_data_path("review-ledger")


def load_config() -> Config:
    """The present settings. An edit takes effect without a restart."""
    path = home() / "config.toml"
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return _validated({}, "REVIEW_LEDGER_PUBLIC_URL")
    return _read_config(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _read_config(path: Path, *version: int) -> Config:
    return _validated(read_toml(path, "bad_config"), str(path))


def _validated(settings: dict[str, Any], source: str) -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise Refusal("bad_config", f"{source}: {explain(error)}") from None


def read_toml(path: Path, code: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n"))
    except OSError as error:
        raise Refusal(code, f"{path} cannot be read: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(code, f"{path} is not valid TOML: {error}.") from None
