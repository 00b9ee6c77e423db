"""People and bots. Whatever leaves a person without a password gives the path of a link that signs them in once."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from reviews.access import Access, Actor
from reviews.actions.admin import people
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import set_role
from reviews.backend.lookup import chosen_repository
from reviews.errors import Forbidden
from reviews.queries.lookup import find_account
from reviews.rules.text import clean
from reviews.web.sign_in import one_time_link_path


def rows(only: str | None) -> list[list[str]]:
    users = User.objects.filter(**{"pk": _named(only).pk} if only else {}).order_by("username")
    return [
        [
            user.username,
            "bot" if people.is_bot(user) else "administrator" if user.is_superuser else "person",
            user.email if user.is_active else "disabled",
            ", ".join(f"{one.role} in {one.repository}" for one in user.memberships.all() if one.role),
        ]
        for user in users.select_related("account").prefetch_related("memberships__repository")
    ]


@transaction.atomic
def add(name: str, email: str, admin: bool, role: str | None, repo: str | None) -> str:
    user = people.add_person(_administrator(), name, email=email, admin=admin)
    if role:
        give_role(user.username, role, repo)
    return one_time_link_path(user)


def reset(name: str) -> str:
    actor, user = _administrator(), _named(name)
    people.forget_password(actor, user)
    return one_time_link_path(user)


def give_role(name: str, role: str | None, repo: str | None) -> None:
    set_role(_administrator(), chosen_repository(repo), _named(name), Access(role) if role else None)


def change(name: str, **given: Any) -> None:
    people.change_account(_administrator(), _named(name), **given)


def set_password(name: str, password: str) -> None:
    people.set_password(_administrator(), _named(name), password)


def _named(name: str) -> User:
    return find_account(username=clean(name))


def _administrator() -> Actor:
    """An agent that could make an account, or a link that signs in, could decide as a person."""
    if (actor := local_actor()).is_bot:
        raise Forbidden("person_required", f"Only a person may change accounts, and {actor.name} is a bot.")
    return actor
