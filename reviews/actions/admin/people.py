"""The accounts of people and bots. An account is never deleted, since the record names it."""

import re

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction

from reviews.access import LEDGER, Actor, require_admin
from reviews.actions.admin.access_changes import note_access
from reviews.errors import Conflict, Refusal
from reviews.models import AccessChange, Account
from reviews.rules.text import clean

_NAME = re.compile(r"\w[\w.@+-]{0,149}", re.ASCII)


def add_person(actor: Actor, name: str, *, email: str = "", admin: bool = False) -> User:
    """They have no password until they set one."""
    require_admin(actor)
    user = User(username=name, email=_checked_email(email), is_superuser=admin, password=make_password(None))
    with transaction.atomic():
        _add(user, is_bot=False)
        if admin:
            note_access(actor, AccessChange.Kind.ADMIN, user.username, True)
    return user


def add_bot(name: str) -> User:
    """A bot with no role can do nothing, so the check is left to whatever gives it one."""
    return _add(User(username=name, password=make_password(None)), is_bot=True)


def set_password(actor: Actor, user: User, password: str) -> None:
    """It also ends their sessions."""
    require_admin(actor)
    _refuse_bot(user, "have a password")
    user.set_password(_checked_password(user, password))
    user.save(update_fields=["password"])


def forget_password(actor: Actor, user: User) -> None:
    require_admin(actor)
    _refuse_bot(user, "sign in")
    user.identities.all().delete()  # whoever took the account over may have connected their own
    user.set_unusable_password()
    user.save(update_fields=["password"])


def change_account(
    actor: Actor,
    user: User,
    *,
    email: str | None = None,
    aliases: list[str] | None = None,
    admin: bool | None = None,
    active: bool | None = None,
) -> None:
    """An account that is not active cannot sign in, and its tokens stop working."""
    require_admin(actor)
    if actor.user_id == user.pk and False in (admin, active):
        raise Conflict("own_account", "You cannot lock yourself out. Ask another administrator to do that.")
    if admin:
        _refuse_bot(user, "be an administrator")
    before = {AccessChange.Kind.ADMIN: user.is_superuser, AccessChange.Kind.ACTIVE: user.is_active}
    user.email = user.email if email is None else _checked_email(email)
    user.is_superuser = user.is_superuser if admin is None else admin
    user.is_active = user.is_active if active is None else active
    with transaction.atomic():
        user.save(update_fields=["email", "is_superuser", "is_active"])
        if aliases is not None:
            kept = [clean(alias.strip()) for alias in aliases if alias.strip()]
            Account.objects.update_or_create(user=user, defaults={"aliases": kept})
        for (kind, held), holds in zip(before.items(), (user.is_superuser, user.is_active), strict=True):
            if holds != held:
                note_access(actor, kind, user.username, holds)


def is_bot(user: User) -> bool:
    return Actor.of(user).is_bot


def _add(user: User, *, is_bot: bool) -> User:
    name = user.username
    if not _NAME.fullmatch(name) or name.lower() == LEDGER.name:
        raise Refusal(
            "bad_name",
            f"'{name[:150]}' cannot be an account's name, which has up to 150 letters, digits and . @ + - _, "
            f"and is not '{LEDGER.name}'.",
        )
    # Two names that differ only in case would pass for one another in the record.
    same = User.objects.filter(username__iexact=name).first()
    taken = Conflict("name_taken", f"There is an account named '{same.username if same else name}' already.")
    if same:
        raise taken
    try:
        with transaction.atomic():
            user.save()
            Account.objects.create(user=user, is_bot=is_bot)
    except IntegrityError:
        raise taken from None
    return user


def _refuse_bot(user: User, what: str) -> None:
    if is_bot(user):
        raise Refusal("is_bot", f"{user.username} is a bot, which cannot {what}.")


def _checked_email(email: str) -> str:
    if not (email := email.strip()):
        return ""
    try:
        validate_email(email if len(email) <= 254 else "")
    except ValidationError:
        raise Refusal("bad_email", f"'{email[:254]}' is not an email address.") from None
    return email


def _checked_password(user: User, password: str) -> str:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Refusal("weak_password", " ".join(error.messages)) from None
    return password
