"""Every refusal of the API is translated here, into an RFC 9457 problem document."""

import logging
from http import HTTPStatus

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic import Field
from rest_framework.exceptions import APIException

from reviews.errors import Refusal, Throttled, Unauthenticated
from reviews.outages import report_outage
from reviews.responses import status_of
from reviews.rules.text import shorten
from reviews.rules.values import Value

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"


class Problem(Value):
    type: str
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="For people: the cause, and where there is one the field or the limit.")


def problem(status: int, code: str, detail: str) -> HttpResponse:
    document = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code}
    return JsonResponse(document | {"detail": shorten(detail, 10_000)}, status=status, content_type=MEDIA_TYPE)


def problem_for(error: Exception) -> HttpResponse:
    if isinstance(error, Refusal):
        response = problem(status_of(error), error.code, error.message)
        if isinstance(error, Unauthenticated):
            response["WWW-Authenticate"] = "Bearer"
        if isinstance(error, Throttled):
            response["Retry-After"] = error.seconds
        return response
    if isinstance(error, APIException):
        return problem(error.status_code, error.default_code, str(error.detail))
    if isinstance(error, SuspiciousOperation):
        return problem(400, "bad_request", str(error))
    if isinstance(error, OperationalError | InterfaceError):
        return problem(503, "database", report_outage(error))
    log.error("A request failed", exc_info=error)
    return problem(500, "server_error", "The server failed. Its log has the cause.")


@login_not_required
@csrf_exempt
def no_route(request: HttpRequest) -> HttpResponse:
    """A redirect to the path with a slash would lose the request's body."""
    hint = "They are listed at /api/v1/docs/." if request.path.endswith("/") else "Every route ends with a slash."
    return problem(404, "unknown_route", f"There is no route {request.path[:200]}. {hint}")
