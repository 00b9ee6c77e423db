"""From the ids and names on a command line to rows, and to who acts on them."""

from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from django.db import connection

from reviews.access import Actor, visible_repositories
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import known_checkout
from reviews.config import typed_path
from reviews.errors import NotFound, Refusal
from reviews.models import Repository, Round
from reviews.queries.lookup import find_repository, find_round
from reviews.rules.text import clean, listed
from reviews.sources.checkout import find_checkout


@dataclass(frozen=True)
class Client:
    """A command that runs elsewhere, and calls this ledger with a token."""

    actor: Actor
    checkout_names: list[str]  # what its checkout may be called here


client: ContextVar[Client | None] = ContextVar("client", default=None)


def acting() -> Actor:
    return caller.actor if (caller := client.get()) else local_actor()


def chosen_repository(named: str | None) -> Repository:
    """What `--repo` means: a name, else a path, else the current checkout, else the only repository."""
    if caller := client.get():
        return find_repository(caller.actor, named) if named else _repository_of(caller)
    if named and (Repository.objects.filter(name=clean(named)).exists() or not typed_path(named).exists()):
        return find_repository(local_actor(), named)
    try:
        checkout = find_checkout(typed_path(named or "."))
    except Refusal as refusal:
        names = list(Repository.objects.order_by("name").values_list("name", flat=True))
        if not named and len(names) == 1:
            return find_repository(local_actor(), names[0])
        raise Refusal(
            refusal.code, f"{refusal} Name a repository with --repo" + (f": {listed(names)}." if names else ".")
        ) from None
    if repository := known_checkout(checkout):
        return repository
    raise NotFound("unknown_repository", f"{checkout.name} is not in the ledger yet. `review-ledger repo add` adds it.")


def _repository_of(caller: Client) -> Repository:
    """A client names no path of this machine."""
    visible = {one.name: one for one in visible_repositories(caller.actor).order_by("name")}
    only = list(visible) if len(visible) == 1 and (caller.actor.only_repository or not caller.checkout_names) else []
    if name := next((name for name in (*caller.checkout_names, *only) if name in visible), None):
        return visible[name]
    raise NotFound(
        "unknown_repository",
        f"This checkout is none of the token's repositories: {listed(list(visible)) or 'it has none'}.",
        usage="Name one with --repo, or have an administrator run `review-ledger repo add --name NAME` on the server.",
    )


def chosen_round(id: int) -> Round:
    return find_round(acting(), id)


def decider(repository: Repository) -> Actor:
    """Also known by the names that they commit under, so that the record can say whether they wrote the change."""
    if caller := client.get():
        return caller.actor
    return local_actor(*([Path(repository.git_dir)] if repository.git_dir else []), Path())


def has_tables() -> bool:
    """False for a command that goes on where there is no ledger yet."""
    return Repository._meta.db_table in connection.introspection.table_names()
