"""The one place where a refusal becomes a page or a form's error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from reviews.errors import NotFound, Refusal
from reviews.outages import report_outage
from reviews.responses import status_of

_HEADINGS = {403: "You may not do that", 404: "Not found", 409: "That can’t be done now", 413: "Too large"}
# The field that a refusal is about: the first of these that its form has.
_FIELDS_OF = {
    "reason_required": ["reason"],
    "revision_required": ["revision"],
    "unknown_revision": ["revision"],
    "bad_name": ["name"],
    "name_taken": ["name"],
    "name_required": ["name"],
    "not_a_bot": ["name"],
    "bad_email": ["email"],
    "bad_url": ["url"],
    "bad_ticket": ["ticket", "reference"],
    "bad_pull_request": ["pull_request"],
    "not_a_repository": ["folder"],
    "malformed_report": ["text", "file"],
}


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
        return error_page(request, status_of(error), error.message)


@contextmanager
def refusals_into(form: BaseForm) -> Iterator[None]:
    """A refusal shows in the form, with what was typed: beside its field if it has one. Lack of a role is a page."""
    try:
        yield
    except Refusal as refusal:
        if isinstance(refusal, NotFound) or refusal.code in ("role_required", "admin_required", "person_required"):
            raise
        about = [name for name in _FIELDS_OF.get(refusal.code, ()) if name in form.fields]
        form.add_error(about[0] if about else None, refusal.message)


def error_page(request: HttpRequest, status: int, message: str) -> HttpResponse:
    context = {"status": status, "heading": _HEADINGS.get(status, "That was not done"), "message": message}
    return render(request, "error.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    match exception:
        case RequestDataTooBig():
            most = f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes"
            return _bare_page(413, "Too large", f"A form takes up to {most} of text. Go back, and send it as a file.")
        case TooManyFieldsSent():
            most = f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields"
            return _bare_page(413, "Too large", f"A form has up to {most}. Go back, and send it as a file.")
        case DisallowedHost():
            message = "This server was not told about that host name. Set `public_url` in its config.toml."
        case _:
            message = "The request was malformed."
    return _bare_page(400, "Bad request", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, "Ask a lead or an administrator for the role that this takes.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 404, "There is no page at this address, or you have no role in its repository.")


def server_error(request: HttpRequest) -> HttpResponse:
    message = "The cause is in the server’s log. `review-ledger doctor` checks the installation."
    return _bare_page(500, "Something broke", message)


def _bare_page(status: int, heading: str, message: str) -> HttpResponse:
    """Without the request, since its session or the database may be what failed."""
    context = {"status": status, "heading": heading, "message": message}
    return HttpResponse(render_to_string("error.html", context), status=status)
