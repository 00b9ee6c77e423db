"""Whoever can run the command can read the database, so they are an administrator."""

import getpass
from dataclasses import replace
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from reviews.access import Actor
from reviews.rules.vocabulary import ActorKind
from reviews.sources.git import Git


def local_user() -> User:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):
        name = "local"
    defaults = {"is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=name, defaults=defaults)[0]


def local_actor(folder: Path | None = None) -> Actor:
    """With a folder, they are also known by the name and address that they commit under there."""
    actor = replace(Actor.of(local_user()), is_admin=True, kind=ActorKind.PERSON)
    known = [Git(folder).maybe("config", key) for key in ("user.name", "user.email")] if folder else []
    return replace(actor, aliases=(*actor.aliases, *filter(None, known)))
