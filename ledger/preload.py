"""Importing what reviewers need before the workers are forked, so that they share it and no round waits for it."""

from contextlib import suppress
from importlib import import_module

from reviews.errors import Refusal

_ALWAYS = ["tasks", "reviewers.briefs", "reviewers.check", "reviewers.command", "reviewers.builtin", "reviewers.model"]


def preload_reviewers() -> None:
    for name in _ALWAYS:
        import_module(f"reviews.{name}")
    import_module("django_q.tasks")
    with suppress(Refusal):
        pass
