"""Whoever can run the command can read the database, so they are an administrator."""

import getpass
import os
from dataclasses import replace
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from reviews.access import LEDGER, Actor
from reviews.caller import calling_agent, calling_kind
from reviews.errors import Refusal
from reviews.rules.vocabulary import ActorKind
from reviews.sources.git import Git


def local_user() -> User:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):
        name = "local"
    defaults = {"is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=name, defaults=defaults)[0]


def local_actor(*folders: Path) -> Actor:
    """With folders, they are also known by the names and addresses that they commit under there."""
    own = Actor.of(local_user())
    known = [Git(folder).maybe("config", f"user.{key}") for folder in folders for key in ("name", "email")]
    known += [os.environ.get(f"GIT_AUTHOR_{key}") for key in ("NAME", "EMAIL")]
    aliases = tuple(dict.fromkeys(filter(None, [*own.aliases, *known])))
    if not (agent := calling_agent()):
        return replace(own, is_admin=True, kind=calling_kind(), aliases=aliases)
    name = agent[0]
    account = User.objects.filter(username=name).first()
    if name == LEDGER.name or (account and not Actor.of(account).is_bot):
        raise Refusal("bad_environment", f"{name} is no bot, so an agent cannot act as it. Set REVIEW_LEDGER_AGENT.")
    # It commits under its user's names, so what they wrote is its own work too.
    return Actor(name, account.pk if account else None, ActorKind.AGENT, True, (own.name, *aliases), may_accept=True)
