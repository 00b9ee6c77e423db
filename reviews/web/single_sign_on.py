"""Signing in through an OpenID Connect provider. Authlib does the protocol: state, PKCE, nonce and the ID token."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoOAuth2App, OAuth
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST
from joserfc.errors import JoseError
from requests import RequestException

from reviews import throttle
from reviews.actions.admin import identities
from reviews.actions.admin.identities import Person
from reviews.config import OidcSettings, load_config
from reviews.errors import Conflict, Forbidden, NotFound
from reviews.responses import absolute_url
from reviews.rules.text import inert, shorten
from reviews.web.actors import user_of

_NEXT, _OFFERED = "sso_next", "sso_offered"
_TIMEOUT = 10  # seconds, for each request to the provider
log = logging.getLogger(__name__)


@login_not_required
@never_cache
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    """A link leads here, since the content security policy stops a form from being sent on to another host."""
    settings = _settings()
    throttle.requests.count(f"address {request.META.get('REMOTE_ADDR')}")
    with _provider(settings) as provider:
        response = provider.authorize_redirect(request, absolute_url(request, reverse("sso_callback")))
    request.session[_NEXT] = request.GET.get("next", "")
    request.session.clear_expired()  # each visit here leaves one, signed in or not
    return response


@login_not_required
@never_cache
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    settings = _settings()
    with _provider(settings) as provider:
        claims = _claims(provider, request)
    person, wanted = Person.of(claims), request.session.pop(_NEXT, "")
    if request.user.is_authenticated:
        # Another site can send a browser through all of this, so it takes a button to connect the two.
        request.session[_OFFERED] = list(person)
        return render(request, "connect_identity.html", {"person": person, "label": settings.label})
    login(request, identities.account_of(person, settings), backend="django.contrib.auth.backends.ModelBackend")
    return redirect(wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else "inbox")


@require_POST
def connect(request: HttpRequest) -> HttpResponse:
    settings, offered = _settings(), request.session.pop(_OFFERED, None)
    if not offered or Person(*offered).subject != request.POST.get("subject"):
        raise Conflict("nothing_to_connect", "That page is out of date. Start again from your account's page.")
    identities.connect(user_of(request), Person(*offered))
    messages.success(request, f"You can now sign in with {settings.label}.")
    return redirect("account")


def _settings() -> OidcSettings:
    if settings := load_config().oidc:
        return settings
    raise NotFound("no_provider", "Single sign-on is not set up here. That takes an `[oidc]` table in config.toml.")


@contextmanager
def _provider(settings: OidcSettings) -> Iterator[DjangoOAuth2App]:
    """Made for each use, so that new settings and the provider's new keys count at once."""
    if not (secret := os.environ.get(settings.client_secret_env)):
        raise Conflict("no_provider", f"Single sign-on needs the variable {settings.client_secret_env} on the server.")
    provider = OAuth().register(
        "oidc",
        client_id=settings.client_id,
        client_secret=secret,
        server_metadata_url=f"{settings.issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid profile email", "code_challenge_method": "S256", "default_timeout": _TIMEOUT},
    )
    try:
        yield provider
    except RequestException as error:
        log.warning("The OpenID Connect provider did not answer as one: %s", error)
        raise Conflict("provider_away", f"{settings.issuer} did not answer as expected. Try again later.") from None
    except (AuthlibBaseError, JoseError, ValueError, LookupError, RuntimeError, TypeError, AttributeError) as error:
        # Authlib raises the plain kinds where an answer of the provider has the wrong shape.
        cause = inert(shorten(str(error).replace(secret, "…"), 300))
        log.warning("A single sign-on failed: %s", cause)
        if getattr(error, "error", "") == "mismatching_state":
            raise Forbidden("sign_on_failed", "That sign-in was used, is too old, or began elsewhere.") from None
        raise Forbidden("sign_on_failed", f"Signing in with {settings.label} failed: {cause}") from None


def _claims(provider: DjangoOAuth2App, request: HttpRequest) -> dict[str, Any]:
    if error := request.GET.get("error"):
        # Anybody can write such an address, so only the standard's short code is shown, and never its description.
        raise ValueError(f"the provider answered {error if error.isidentifier() else 'with an error'}.")
    token = provider.authorize_access_token(request)
    if "id_token" not in token:
        raise ValueError("the provider sent no ID token.")
    claims = dict(token["userinfo"])
    # Some providers keep the address out of the token. Authlib checks that this answer is about the same person.
    if "email" not in claims and provider.server_metadata.get("userinfo_endpoint"):
        more = provider.userinfo(token=token)
        claims |= {key: more.get(key) for key in ("email", "email_verified")}
        claims.setdefault("preferred_username", more.get("preferred_username"))
    return claims


urlpatterns = [
    path("start/", start, name="sso_start"),
    path("callback/", callback, name="sso_callback"),
    path("connect/", connect, name="sso_connect"),
]
