"""Importing what reviewers need before the workers are forked, so that they share it and no round waits for it."""

from contextlib import suppress
from importlib import import_module

from reviews.config import load_config
from reviews.errors import Refusal
from reviews.policies import named_policy, policy_files
from reviews.reviewers.model import preload

_ALWAYS = ["reviews.tasks", "reviews.reviewers.check", "reviews.reviewers.builtin", "django_q.tasks"]


def preload_reviewers() -> None:
    """A model's client only if it is configured: each costs a second. A broken file is reported when it is used."""
    for name in _ALWAYS:
        import_module(name)
    models: list[str | None] = []
    with suppress(Refusal):
        config = load_config()
        models += [config.model, *config.models]
    for name in policy_files():
        with suppress(Refusal):
            policy = named_policy(name)
            models += [policy.model, *(reviewer.model for reviewer in policy.reviewers)]
    preload(filter(None, models))
