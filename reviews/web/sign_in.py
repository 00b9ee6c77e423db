"""Signing in, with a password or with a link that works once."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache

from reviews.config import load_config
from reviews.errors import Forbidden
from reviews.web.forms.drafts import Draft
from reviews.web.forms.held import HeldPost
from reviews.web.lockout import one_guess_at_a_time
from reviews.web.refusals import error_page

LINK_LIFETIME = timedelta(hours=2)
_SALT = "reviews.one_time_link"


class SignIn(auth_views.LoginView):
    template_name = "sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {
            "held": self.request.POST.get("held", ""),
            "oidc": load_config().oidc,
        }

    def post(self, request: HttpRequest, *args: str, **kwargs: Any) -> HttpResponse:
        with one_guess_at_a_time():
            return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        held = HeldPost.unpacked(self.request.POST.get("held", ""))
        return _offer_again(self.request, held) if held else response


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request, view_func):  # type: ignore[no-untyped-def]
        if "HX-Request" in request.headers:
            # Or the sign-in form would land inside the fragment that was asked for.
            return HttpResponse(status=401, headers={"HX-Refresh": "true"})
        if held := HeldPost.of(request):
            return _sign_in_first(request, held)
        return super().handle_no_permission(request, view_func)


@login_not_required
def outdated_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The CSRF check failed, as it does for a page from before the last sign-in."""
    if "HX-Request" not in request.headers and (held := HeldPost.of(request)):
        return _offer_again(request, held, 403) if request.user.is_authenticated else _sign_in_first(request, held)
    message = "The form was too old, or came from another site. Go back, reload the page and send it again."
    return error_page(request, 403, message)


def _sign_in_first(request: HttpRequest, held: HeldPost) -> HttpResponse:
    context = {"form": AuthenticationForm(), "held": held.packed(), "oidc": load_config().oidc}
    return render(request, "sign_in.html", context, status=403)


def _offer_again(request: HttpRequest, held: HeldPost, status: int = 200) -> HttpResponse:
    typed = dict(held.fields)
    if page := typed.get("draft"):
        Draft(request, page).keep({name: value for name, value in typed.items() if value})
    return render(request, "send_again.html", {"held": held, "page": page}, status=status)


def one_time_link_path(user: User) -> str:
    """Signs `user` in once. It ends when they sign in by any means, when their password changes, or with age."""
    user = User.objects.get(pk=user.pk)
    return reverse("one_time_link", args=[signing.dumps([user.pk, _state(user)], salt=_SALT)])


@login_not_required
@never_cache
def one_time_link(request: HttpRequest, token: str) -> HttpResponse:
    """Only a post spends it, since chats and mail scanners fetch every link that they see."""
    user = _invited(token)
    is_another = request.user.is_authenticated and request.user != user
    if user and (request.method != "POST" or is_another):
        return render(request, "invitation.html", {"invited": user, "is_another": is_another})
    # Of two requests at once, only one finds the row as it was.
    if user and User.objects.filter(pk=user.pk, last_login=user.last_login).update(last_login=timezone.now()):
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


def _invited(token: str) -> User | None:
    try:
        user_id, state = signing.loads(token, salt=_SALT, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if user and _state(user) == state else None


def _state(user: User) -> str:
    return salted_hmac(_SALT, f"{user.password}{user.last_login}", algorithm="sha256").hexdigest()[:20]
