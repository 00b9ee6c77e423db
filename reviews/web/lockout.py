"""The limit on failed sign-ins. django-axes counts them in the database, and the settings name these functions."""

from typing import Any
from unicodedata import normalize

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from reviews.config import load_config
from reviews.errors import Throttled
from reviews.web.refusals import error_page

Credentials = dict[str, Any] | None


def failure_limit(request: HttpRequest, credentials: Credentials) -> int:
    return load_config().limits.sign_ins_per_minute


def counted_name(request: HttpRequest, credentials: Credentials) -> str:
    """Every spelling of a name shares one count."""
    return normalize("NFKC", (credentials or {}).get("username") or "").strip().lower()[:150]


def locked_out(request: HttpRequest, response: HttpResponse, credentials: Credentials) -> HttpResponse:
    if getattr(request, "axes_failures_since_start", None):
        return response  # the last attempt that the limit allows was tried, so it is told that it failed
    seconds = settings.AXES_COOLOFF_TIME.seconds
    refusal = Throttled("attempts to sign in", "sign_ins_per_minute", failure_limit(request, credentials), seconds)
    response = error_page(request, 429, refusal.message)
    response["Retry-After"] = seconds
    return response
