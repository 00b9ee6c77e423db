"""Repositories and their settings. Whatever adds or changes one gives its name."""

from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import add_repository, configure_repository, fit_name, register_checkout
from reviews.backend.lookup import chosen_repository
from reviews.config import load_config, typed_path
from reviews.errors import Refusal
from reviews.models import Repository
from reviews.queries.rounds.checkouts import repository_git, this_host
from reviews.sources.checkout import Checkout, find_checkout


def rows(only: str | None) -> list[tuple[str, str, str]]:
    """Each one's name, policy and folder."""
    shown = Repository.objects.filter(**{"name": only} if only else {}).order_by("name")
    return [(one.name, one.policy or load_config().policy, one.git_dir.removesuffix("/.git")) for one in shown]


def elsewhere() -> list[str]:
    """Those whose commits are not on this host."""
    return [one.name for one in Repository.objects.exclude(git_dir="") if not repository_git(one)]


def folder_of(repo: str) -> str:
    repository = chosen_repository(repo)
    if not repository.git_dir:
        raise Refusal("no_checkout", f"{repository.name} has no folder. Name a diff or a document to review.")
    return repository.git_dir.removesuffix("/.git")


def register(place: Checkout | str) -> str:
    """Finds or adds the repository that is this checkout, or that is named after this folder."""
    if isinstance(place, Checkout):
        return register_checkout(local_actor(), place).name
    name = fit_name(place)
    return (Repository.objects.filter(name=name).first() or add_repository(local_actor(), name)).name


def add(path: str | None, name: str | None) -> str:
    if name:
        return add_repository(local_actor(), name, **_place(path)).name
    return register(find_checkout(typed_path(path or ".")))


def configure(repo: str | None, path: str | None, given: dict[str, Any]) -> str:
    """What is None stays as it was."""
    repository = chosen_repository(repo)
    if settings := {name: value for name, value in given.items() if value is not None} | _place(path):
        configure_repository(local_actor(), repository, **settings)
    return repository.name


def _place(path: str | None) -> dict[str, Any]:
    return {"git_dir": str(find_checkout(typed_path(path)).git_dir), "host": this_host()} if path else {}
