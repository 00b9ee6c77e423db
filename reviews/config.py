"""The data folder, and the operator's settings in its config.toml."""

import os
import re
import tomllib
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Literal

import platformdirs
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError, field_validator

from reviews.errors import Refusal
from reviews.rules.changes.files import FileTable
from reviews.rules.limits import Limits
from reviews.rules.policy.reviewer import Command
from reviews.rules.text import decode, shorten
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


class CommandSettings(Setting):
    """The `[commands]` table: how checks, linters and fixers are confined."""

    confine: bool = Field(True, description="Unconfined, they run only on a local checkout.")
    writable: list[str] = Field([], description="Further folders that they may write to, such as a tool's cache.")
    hidden: list[str] = Field([], description="Further files and folders that they may not read.")

    @field_validator("writable", "hidden")
    @classmethod
    def _are_whole_paths(cls, paths: list[str]) -> list[str]:
        if relative := [path for path in paths if not path.startswith(("/", "~"))]:
            raise ValueError(f"'{relative[0]}' must start with / or ~")
        return paths


class ForgeSettings(Setting):
    """What the `[github]` and `[gitea]` tables share."""

    forge: ClassVar[str]  # as people write it

    url: str = ""
    token_env: str = ""
    webhook_secret_env: str = ""
    poll_seconds: PositiveFloat = 60
    status_context: str = Field("review-ledger", min_length=1, max_length=200)
    inline_comments: int = Field(10, ge=0, le=50, description="At most this many for a round.")
    merge_method: Literal["squash", "merge", "rebase"] = "squash"
    ticket_files: list[str] = [
        "tickets/{ticket}.md",
        "tickets/{ticket}-*.md",
        "docs/tickets/{ticket}.md",
        "docs/tickets/{ticket}-*.md",
    ]
    trusted_logins: list[str] = Field([], description="Whose verdicts rebuild a dossier, beside the ledger's own.")

    @field_validator("url", "api_url", check_fields=False)
    @classmethod
    def _is_address(cls, url: str) -> str:
        url = url.strip().rstrip("/")
        if not re.fullmatch(r"(https://[\w.-]+|http://(127\.0\.0\.1|localhost))(:\d{1,5})?(/[\w./-]*)?", url):
            raise ValueError("write an https address with no user name, such as https://github.example.com")
        return url


class GiteaSettings(ForgeSettings):
    """The `[gitea]` table. The token goes to `url`, and nowhere else."""

    forge = "Gitea"

    token_env: str = "GITEA_TOKEN"
    webhook_secret_env: str = "GITEA_WEBHOOK_SECRET"
    bot_logins: list[str] = Field([], description="The accounts that are bots, which Gitea does not say.")


class GitHubSettings(ForgeSettings):
    """The `[github]` table. The credentials go to `url` and `api_url`, and nowhere else."""

    forge = "GitHub"

    url: str = "https://github.com"
    api_url: str = Field("", description="By default, the one that goes with `url`.")
    token_env: str = "GITHUB_TOKEN"
    app_id: PositiveInt | None = Field(None, description="With it, the ledger acts as that App and needs no token.")
    private_key_file: str = Field("github-app.pem", description="A relative path starts in the data folder.")
    webhook_secret_env: str = "GITHUB_WEBHOOK_SECRET"

    @property
    def api(self) -> str:
        hosted = self.url.lower() == "https://github.com" or self.url.lower().endswith(".ghe.com")
        return self.api_url or (self.url.replace("://", "://api.") if hosted else f"{self.url}/api/v3")


class MailSettings(Setting):
    """The `[mail]` table. With it, people are emailed when something waits for them."""

    host: str = Field(min_length=1)
    port: int | None = Field(None, ge=1, le=65_535, description="By default, the usual one for `security`.")
    sender: str = Field(pattern=r"^[^\r\n]+@[^\r\n]+$")
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: str = ""
    password_env: str = "REVIEW_LEDGER_MAIL_PASSWORD"


class OidcSettings(Setting):
    """The `[oidc]` table. With it, people can sign in through that OpenID Connect provider."""

    issuer: str = Field(max_length=400)
    client_id: str = Field(min_length=1)
    client_secret_env: str = "REVIEW_LEDGER_OIDC_SECRET"
    label: str = Field("single sign-on", min_length=1, max_length=60)
    domains: list[str] = Field([], description="If any, a new account needs a verified address in one of them.")
    link_by_email: bool = Field(False, description="A verified address claims the account that has it.")

    @field_validator("issuer")
    @classmethod
    def _is_address(cls, url: str) -> str:
        url = url.strip().removesuffix("/.well-known/openid-configuration").rstrip("/")
        if not re.fullmatch(r"(https://[\w.-]+|http://(127\.0\.0\.1|localhost))(:\d{1,5})?(/[\w./-]*)?", url):
            raise ValueError("write an https address with no user name, such as https://id.example.com")
        return url


class Config(Setting):
    public_url: str = Field(
        default_factory=lambda: os.environ.get("REVIEW_LEDGER_PUBLIC_URL", ""),
        validate_default=True,
        description="Where people reach the server, such as https://reviews.example.com. Empty if that is not known.",
    )
    trusted_proxy: str = Field("", description="The address or name of a proxy whose X-Forwarded headers are believed.")
    policy: str = "panel"
    model: str | None = None
    rule_files: list[str] = ["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md"]
    deferred_warning: PositiveInt = 10
    stranded_minutes: PositiveFloat = Field(10, description="How long a round waits for a host with its repository.")
    limits: Limits = Field(default_factory=Limits)
    files: FileTable = Field(default_factory=FileTable)
    commands: CommandSettings = Field(default_factory=CommandSettings)
    github: GitHubSettings = Field(default_factory=GitHubSettings)
    gitea: GiteaSettings = Field(default_factory=GiteaSettings)
    mail: MailSettings | None = None
    oidc: OidcSettings | None = None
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


def typed_path(text: str | Path) -> Path:
    """With `~` as a shell has it. What the system cannot look at is refused here, and not by each later `exists`."""
    path = Path(os.path.expanduser(text))
    try:
        path.exists()
    except OSError as error:
        raise Refusal("bad_path", f"{shorten(str(path), 200)} cannot be opened: {error.strerror}.") from None
    return path


def home() -> Path:
    named = os.environ.get("REVIEW_LEDGER_HOME")
    return Path(os.path.expanduser(named)).absolute() if named else platformdirs.user_data_path("review-ledger")


def load_config() -> Config:
    """The present settings. An edit takes effect without a restart."""
    path, public_url = home() / "config.toml", os.environ.get("REVIEW_LEDGER_PUBLIC_URL")
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return _read_config(None, public_url)
    return _read_config(path, public_url, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _read_config(path: Path | None, *version: object) -> Config:
    try:
        return Config.model_validate(read_toml(path, "bad_config") if path else {})
    except ValidationError as error:
        raise Refusal("bad_config", f"{path or 'REVIEW_LEDGER_PUBLIC_URL'}: {explain(error)}") from None


def read_toml(path: Path, code: str) -> dict[str, Any]:
    try:
        return parse_toml(path.read_bytes(), str(path), code)
    except OSError as error:
        raise Refusal(code, f"{path} cannot be read: {error.strerror}.") from None


def parse_toml(data: bytes, path: str, code: str) -> dict[str, Any]:
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    try:
        table = tomllib.loads(text)
        _refuse_nul(table)
        return table
    except tomllib.TOMLDecodeError as error:
        raise Refusal(code, f"{path} is not valid TOML: {error}.{_pasting_fault(text, str(error))}") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(code, f"{path} is not valid TOML: {error}.") from None


def _pasting_fault(text: str, error: str) -> str:
    """What a web page, a chat or a word processor put into the line, which the parser's words do not show."""
    place = re.search(r"line (\d+), column (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    if fence := re.search(r"^\s*(```|~~~)", text, re.M):
        return f" It holds a Markdown code fence: remove the lines with {fence[1]}, and any text around them."
    from_fault = line[int(place[2]) - 1 :] if place else ""
    for character in from_fault + line:
        if character in "“”„‘’‚«»":
            return f' That line has a curly quote ({character}): type a straight one (").'
        if not character.isascii() and unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cf", "Pd"):
            name = unicodedata.name(character).lower()
            return f" That line has the character U+{ord(character):04X} ({name}): type the line again."
    return ""


def _refuse_nul(value: Any, key: str = "") -> None:
    """Neither a command line nor PostgreSQL can hold one."""
    if isinstance(value, str) and "\0" in value:
        raise ValueError(f"'{key}' holds a NUL character")
    for inner in value if isinstance(value, list) else ():
        _refuse_nul(inner, key)
    for name, inner in value.items() if isinstance(value, dict) else ():
        _refuse_nul(inner, name)
