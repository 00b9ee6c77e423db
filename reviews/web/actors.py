from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest

from reviews.access import Access, Actor, access_to
from reviews.models import Repository


def user_of(request: HttpRequest) -> User:
    """Every view is behind sign-in, unless it is marked `login_not_required`."""
    return cast(User, request.user)


def actor_of(request: HttpRequest) -> Actor:
    return Actor.of(user_of(request))


def may(request: HttpRequest, repository: Repository) -> dict[str, bool]:
    """For showing only the controls that would work: `may.reviewer`, `may.lead`. The actions check for themselves."""
    access = access_to(actor_of(request), repository)
    return {str(role): bool(access and access.includes(role)) for role in Access}
