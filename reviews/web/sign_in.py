from datetime import timedelta
from typing import Any
from unicodedata import normalize

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from reviews import throttle
from reviews.errors import Forbidden, Throttled
from reviews.web.refusals import error_page

LINK_LIFETIME = timedelta(hours=2)
_SALT = "reviews.one_time_link"


class SignIn(auth_views.LoginView):
    template_name = "sign_in.html"

    def post(self, request: HttpRequest, *args: str, **kwargs: Any) -> HttpResponse:
        """Attempts are counted before the password is tried, so that many at once gain nothing."""
        name = normalize("NFKC", request.POST.get("username", "")[:300]).strip().lower()
        keys = [f"address {request.META.get('REMOTE_ADDR')}", f"name {name}"]
        try:
            for key in keys:
                throttle.sign_ins.count(key)
        except Throttled as refusal:
            response = error_page(request, 429, refusal.message)
            response["Retry-After"] = refusal.seconds
            return response
        response = super().post(request, *args, **kwargs)
        if request.user.is_authenticated and response.status_code == 302:
            for key in keys:
                throttle.sign_ins.refund(key)
        return response


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request, view_func):  # type: ignore[no-untyped-def]
        if "HX-Request" in request.headers:
            # Or the sign-in form would land inside the fragment that was asked for.
            return HttpResponse(status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view_func)


def one_time_link_path(user: User) -> str:
    """Signs `user` in once. It ends when they sign in by any means, when their password changes, or with age."""
    user = User.objects.get(pk=user.pk)
    return reverse("one_time_link", args=[signing.dumps([user.pk, _state(user)], salt=_SALT)])


@login_not_required
@never_cache
@require_GET
def one_time_link(request: HttpRequest, token: str) -> HttpResponse:
    user = _spend(token)
    if user:
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    elif request.user.is_authenticated:
        messages.info(request, f"That link is spent. You are still signed in as {request.user.get_username()}.")
    else:
        raise Forbidden(
            "link_spent",
            "This sign-in link has been used or has expired. Sign in with your password. "
            "Until an administrator has one, `review-ledger serve` prints a new link each time it starts.",
        )
    return redirect("inbox")


def _spend(token: str) -> User | None:
    try:
        user_id, state = signing.loads(token, salt=_SALT, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user is None or _state(user) != state:
        return None
    # Of two requests at once, only one finds the row as it was.
    unspent = User.objects.filter(pk=user.pk, last_login=user.last_login)
    return user if unspent.update(last_login=timezone.now()) else None


def _state(user: User) -> str:
    return salted_hmac(_SALT, f"{user.password}{user.last_login}", algorithm="sha256").hexdigest()[:20]
