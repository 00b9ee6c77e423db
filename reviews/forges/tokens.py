"""A forge's token, which only ever comes from the environment."""

import os

from reviews.config import ForgeSettings
from reviews.errors import Refusal


def token_of(settings: ForgeSettings, otherwise: str = "") -> str:
    token = os.environ.get(settings.token_env, "").strip()
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise Refusal("github_credentials", f"{settings.token_env} holds characters that no token has. Set it again.")
    if not token:
        how = f"Set {settings.token_env} to a token{otherwise}."
        raise Refusal("no_github_credentials", f"There are no credentials for {settings.forge}. {how}")
    return token
