"""What monitors ask for, and what they are told about requests.

`/healthz` and `/metrics` answer ahead of the host check, since a probe calls a server by its bare address.
"""

import logging
import os
import secrets
import time
from collections.abc import Callable

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from prometheus_client import CONTENT_TYPE_LATEST

from ledger.metrics import REQUEST_SECONDS, exposition
from reviews.models import Chain

Handler = Callable[[HttpRequest], HttpResponse]
log = logging.getLogger(__name__)
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}


def _database_answers() -> bool:
    try:
        Chain.objects.exists()
    except DatabaseError:
        return False
    return True


# `serve` adds its workers.
READINESS: dict[str, Callable[[], bool]] = {"database": _database_answers}


def answer_probes(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        probe = {"/healthz": _health, "/metrics": _metrics}.get(request.path_info.rstrip("/"))
        if not probe:
            return get_response(request)
        response = probe(request)
        response.headers["Cache-Control"] = "no-store"
        response.headers["Content-Length"] = len(response.content)
        return response

    return middleware


def observe_requests(get_response: Handler) -> Handler:
    """By route and not by path: a path can hold a sign-in link or a repository's name."""

    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.monotonic()
        response = get_response(request)
        seconds, status = time.monotonic() - start, response.status_code
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        method = request.method if request.method in _METHODS else "other"
        REQUEST_SECONDS.labels(method, route, status).observe(seconds)
        log.info("Answered a request", extra={"method": method, "route": route, "status": status, "seconds": seconds})
        return response

    return middleware


def _health(request: HttpRequest) -> HttpResponse:
    checks = {name: check() for name, check in READINESS.items()}
    ready = all(checks.values())
    return JsonResponse({"ready": ready, **checks}, status=200 if ready else 503)


def _metrics(request: HttpRequest) -> HttpResponse:
    token = os.environ.get("REVIEW_LEDGER_METRICS_TOKEN")
    if not token:
        return _plain(404, "Metrics are off. Set REVIEW_LEDGER_METRICS_TOKEN to turn them on.")
    if not secrets.compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {token}".encode()):
        response = _plain(401, "Send the metrics token as `Authorization: Bearer TOKEN`.")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    return HttpResponse(exposition({name: check() for name, check in READINESS.items()}), CONTENT_TYPE_LATEST)


def _plain(status: int, text: str) -> HttpResponse:
    return HttpResponse(f"{text}\n", "text/plain; charset=utf-8", status)
