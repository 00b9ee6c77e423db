"""Which account belongs to somebody whom the OpenID Connect provider has vouched for."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from reviews.access import LEDGER
from reviews.actions.admin import people
from reviews.caller import AGENT_VARIABLES
from reviews.config import OidcSettings
from reviews.errors import Conflict, Forbidden
from reviews.models import Identity

# The record gives these names to the ledger and to coding agents, which have no account that would hold them.
_RESERVED = {LEDGER.name, *AGENT_VARIABLES.values()}


class Person(NamedTuple):
    """What the provider says. They may have chosen their own name, and their address unless it is verified."""

    issuer: str
    subject: str
    name: str
    email: str
    verified: bool

    @classmethod
    def of(cls, claims: Mapping[str, Any]) -> "Person":
        subject = claims.get("sub")
        if not (isinstance(subject, str) and re.fullmatch(r"[ -~]{1,255}", subject)):
            raise Forbidden("bad_identity", "The provider did not say who you are: its `sub` is missing or unfit.")
        name, email = (str(claims.get(key) or "") for key in ("preferred_username", "email"))
        # Only ASCII, since some other letters become ASCII ones when their case is changed.
        email = email.lower() if re.fullmatch(r"[!-~]{1,254}", email) else ""
        verified = bool(email) and claims.get("email_verified") is True
        return cls(claims["iss"], subject, (name or email)[:254], email, verified)


def account_of(person: Person, settings: OidcSettings) -> User:
    """A newcomer gets an account with no role."""
    if not (user := _known(person)):
        # The same person may arrive twice at once, and then the quicker request has made the account.
        with suppress(IntegrityError), transaction.atomic():
            _identify(_claimed(person, settings) or _newcomer(person, settings), person)
        user = _known(person)
    if user is None:
        raise Conflict("try_again", "The account was changed meanwhile. Sign in again.")
    if not user.is_active:
        raise Forbidden("account_disabled", f"The account {user.username} is disabled. Ask an administrator.")
    return user


def connect(user: User, person: Person) -> None:
    """For somebody who has shown that they are both."""
    if (owner := _known(person)) == user:
        return
    if owner:
        raise Conflict("identity_taken", f"That identity already signs in to the account {owner.username}.")
    try:
        with transaction.atomic():
            _identify(user, person)
    except IntegrityError:
        message = f"{user.username} is connected to another identity. An administrator's reset disconnects it."
        raise Conflict("identity_taken", message) from None


def _known(person: Person) -> User | None:
    return User.objects.filter(identities__issuer=person.issuer, identities__subject=person.subject).first()


def _identify(user: User, person: Person) -> None:
    Identity.objects.create(user=user, issuer=person.issuer, subject=person.subject)


def _claimed(person: Person, settings: OidcSettings) -> User | None:
    """An address that is in use either claims its account or is turned away, so nobody ends up with two."""
    alike = User.objects.filter(email__iexact=person.email).select_related("account") if person.email else []
    owners = [user for user in alike if user.email.isascii()]
    if not owners:
        return None
    user = owners[0]
    is_free = user.is_active and not people.is_bot(user) and not user.identities.filter(issuer=person.issuer).exists()
    if settings.link_by_email and person.verified and len(owners) == 1 and is_free:
        return user
    raise Forbidden(
        "email_in_use",
        f"An account here has the address {person.email}, and that alone does not show that it is yours. "
        f"Sign in with its password or a link from an administrator, and connect {settings.label} on its page.",
    )


def _newcomer(person: Person, settings: OidcSettings) -> User:
    domains = [domain.lower() for domain in settings.domains]
    if domains and not (person.verified and person.email.rpartition("@")[2] in domains):
        raise Forbidden("domain_refused", "A new account needs a verified address in one of this ledger's domains.")
    plain = unicodedata.normalize("NFKD", person.name.partition("@")[0]).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^\w.+-]+", "-", plain).strip(".+-")[:100] or "person"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(one for one in names if one.lower() not in _RESERVED and not User.objects.filter(username__iexact=one))
    # Security alerts go to an account's address, so one that nobody has verified is not kept.
    return people.add_person(LEDGER, name, email=person.email if person.verified else "")
