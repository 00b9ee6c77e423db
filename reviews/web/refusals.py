"""The one place where a refusal becomes a page or a form's error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, OperationalError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from reviews.errors import Conflict, Forbidden, NotFound, Refusal, TooLarge
from reviews.outages import report_outage

_STATUSES: dict[type[Refusal], int] = {NotFound: 404, Forbidden: 403, Conflict: 409, TooLarge: 413}
_HEADINGS = {403: "You may not do that", 404: "Not found", 409: "That can’t be done now", 413: "Too large"}


class RefusalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path.startswith("/api/"):  # it refuses in its own form
            return self.get_response(request)
        if "\0" in request.path or any("\0" in value for _, values in request.GET.lists() for value in values):
            return error_page(request, 400, "The address holds a NUL character.")
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError | InterfaceError):
            return _bare_page(503, "The ledger is not available", report_outage(error))
        if not isinstance(error, Refusal):
            return None
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
        return error_page(request, status, error.message)


@contextmanager
def refusals_into(form: BaseForm) -> Iterator[None]:
    """A refusal that the person can mend shows above their form, with what they typed. Lack of access is a page."""
    try:
        yield
    except (NotFound, Forbidden):
        raise
    except Refusal as refusal:
        form.add_error(None, refusal.message)


def error_page(request: HttpRequest, status: int, message: str) -> HttpResponse:
    context = {"status": status, "heading": _HEADINGS.get(status, "That was not done"), "message": message}
    return render(request, "error.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request was malformed, too large, or for a host name that this server was not told about."
    return _bare_page(400, "Bad request", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, "Ask a lead or an administrator for the role that this takes.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 404, "There is no page at this address, or you have no role in its repository.")


def server_error(request: HttpRequest) -> HttpResponse:
    message = "The cause is in the server’s log. `review-ledger doctor` checks the installation."
    return _bare_page(500, "Something broke", message)


@login_not_required
def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "The form was too old, or came from another site. Go back, reload the page and send it again."
    return error_page(request, 403, message)


def _bare_page(status: int, heading: str, message: str) -> HttpResponse:
    """Without the request, since its session or the database may be what failed."""
    context = {"status": status, "heading": heading, "message": message}
    return HttpResponse(render_to_string("error.html", context), status=status)
