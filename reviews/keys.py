"""The ledger's own keys, which no command is handed and no stored or logged text may show."""

import os
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from reviews.config import Config, home

# Whoever has one of these can write to the record, or sign in as anybody.
OPEN_THE_LEDGER = ("DATABASE_URL", "REVIEW_LEDGER_REDIS_URL", "REVIEW_LEDGER_SECRET_KEY")
_OTHERS = ("REVIEW_LEDGER_METRICS_TOKEN", "REVIEW_LEDGER_TOKEN", "PGPASSWORD", "OPENAI_API_KEY", "ANTHROPIC_API_KEY")


def known_keys(config: Config, variables: Iterable[str] = ()) -> set[str]:
    """Their values, with those of further `variables`. A password in an address also counts by itself."""
    names = [*OPEN_THE_LEDGER, *_OTHERS, *variables, config.github.token_env, config.github.webhook_secret_env]
    names += [config.gitea.token_env, config.gitea.webhook_secret_env]
    names += [model.api_key_env or "" for model in config.models.values()]
    names += [config.mail.password_env] if config.mail else []
    names += [config.oidc.client_secret_env] if config.oidc else []
    values = {os.environ[name] for name in names if name in os.environ}
    for value in list(values):
        with suppress(ValueError):
            password = urlsplit(value).password or ""
            values |= {password, unquote(password)}
    with suppress(OSError, ValueError):
        values.add((home() / "secret").read_text().strip())
    return values - {""}


def distinctive_keys(config: Config) -> list[str]:
    """Those that can be masked in any text. A database's password is often an ordinary word."""
    return [key for key in known_keys(config) if len(key) >= 12]
