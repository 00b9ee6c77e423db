"""`/healthz`. It answers ahead of the host check and the redirect to HTTPS, which a probe would fail."""

from collections.abc import Callable

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse

from reviews.models import Chain

Handler = Callable[[HttpRequest], HttpResponse]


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
        if request.path_info.rstrip("/") != "/healthz":
            return get_response(request)
        checks = {name: check() for name, check in READINESS.items()}
        ready = all(checks.values())
        return JsonResponse(
            {"ready": ready, **checks}, status=200 if ready else 503, headers={"Cache-Control": "no-store"}
        )

    return middleware
