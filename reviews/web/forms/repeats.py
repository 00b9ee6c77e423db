"""A double click or a reload sends a post again. Only the first is carried out, and the rest go where it led.

Django masks the CSRF token anew for each page that it renders. So the same token with the same fields is the same form
sent again, and no form needs anything of its own.
"""

import time
from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.cache import add_never_cache_headers

from reviews.models import FormReceipt
from reviews.rules.text import digest

_WAIT_SECONDS = 20
_SHOWS_SECRET = "shows_secret"


class OnlyOnce:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if receipt := getattr(request, "form_receipt", None):
            if response.status_code == 302 or hasattr(response, _SHOWS_SECRET):
                receipt.location = response.get("Location", request.path)
                receipt.save()
            else:
                receipt.delete()  # it changed nothing, so it may be sent again
        return response

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        """Runs after the checks of the CSRF token and the sign-in."""
        # What scripts post in the background, such as a draft, is safe to repeat.
        by_script = request.path.startswith("/api/") or "HX-Request" in request.headers
        if request.method != "POST" or by_script or not request.user.is_authenticated:
            return None
        if "csrfmiddlewaretoken" not in request.POST:
            return None
        post, until = _digest_of(request), time.monotonic() + _WAIT_SECONDS
        while time.monotonic() < until:
            receipt, is_first = FormReceipt.objects.get_or_create(post=post)
            if is_first:
                request.form_receipt = receipt  # type: ignore[attr-defined]
                return None
            if receipt.location:
                messages.info(request, "You had already sent that form, so nothing was done twice.")
                return redirect(receipt.location)
            time.sleep(0.1)
        messages.warning(request, "You had already sent that form, and it has not ended yet. Look again in a moment.")
        return redirect("inbox")


def shown_once(response: HttpResponse) -> HttpResponse:
    """For the answer to a post that shows a secret. It cannot redirect, since the secret would have to be stored."""
    add_never_cache_headers(response)
    setattr(response, _SHOWS_SECRET, True)
    return response


def _digest_of(request: HttpRequest) -> str:
    # Passwords are left out, so that no quick hash of one is stored.
    fields = sorted((name, values) for name, values in request.POST.lists() if "password" not in name)
    files = [(name, file.name, file.size) for name, file in request.FILES.items()]  # type: ignore[union-attr]
    return digest(ascii([request.user.pk, request.get_full_path(), fields, files]))
