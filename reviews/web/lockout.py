"""The limit on failed sign-ins. django-axes counts them in the database, and the settings name these functions."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unicodedata import normalize

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse

from reviews.config import home, load_config
from reviews.errors import Throttled
from reviews.web.refusals import error_page

Credentials = dict[str, Any] | None
_SIGN_IN_LOCK = 0x5369676E496E  # any number will do, if every host uses the same


@contextmanager
def one_guess_at_a_time() -> Iterator[None]:
    """A failure is counted after the password is tried, so guesses that came at once would all get past the limit.

    It holds across processes. Hosts share no disk, so on PostgreSQL the lock is the server's.
    """
    if connection.vendor == "sqlite":
        with (home() / "sign-in.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_SIGN_IN_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_SIGN_IN_LOCK])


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
