"""Importing what reviewers need before the workers are forked, so that they share it and no round waits for it."""

from contextlib import suppress
from importlib import import_module

from reviews.config import load_config
from reviews.errors import Refusal
from reviews.policies import named_policy, policy_files
from reviews.reviewers.model import preload
from reviews.rules.values import Value

_ALWAYS = ["reviews.workers.tasks", "reviews.reviewers.builtin", "django_q.tasks"]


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
    # What the clients import on their first request. A name that has gone only makes that request slower.
    for name in ("httpcore2", "anyio._backends._asyncio") if any(models) else ():
        with suppress(ImportError):
            import_module(name)
    build_schemas()


def build_schemas(base: type[Value] = Value) -> None:
    """A command builds only those that it uses. A server uses them all, and would build them again in each worker."""
    for shape in base.__subclasses__():
        shape.model_rebuild(raise_errors=False)
        build_schemas(shape)
