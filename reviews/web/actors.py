from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest

from reviews.access import Actor


def user_of(request: HttpRequest) -> User:
    """Every view is behind sign-in, unless it is marked `login_not_required`."""
    return cast(User, request.user)


def actor_of(request: HttpRequest) -> Actor:
    return Actor.of(user_of(request))
