"""A person's own password, single sign-on and time zone."""

import zoneinfo
from collections.abc import Callable
from functools import cache

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from reviews.actions.admin.own_account import set_time_zone
from reviews.config import load_config
from reviews.web.actors import user_of


@cache
def _zones() -> frozenset[str]:
    return frozenset(zoneinfo.available_timezones() - {"localtime", "Factory"} | {"UTC"})


class TimeZoneForm(forms.Form):
    time_zone = forms.ChoiceField(choices=lambda: [(zone, zone.replace("_", " ")) for zone in sorted(_zones())])


class TimeZoneMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        zone = _zone_of(request)
        with timezone.override(zone if zone and zone in _zones() else None):
            return self.get_response(request)


def account(request: HttpRequest) -> HttpResponse:
    user, sent = user_of(request), request.POST.get("form")
    kind = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    oidc, is_connected = load_config().oidc, user.identities.exists()
    # A password of their own would let them in after the provider has stopped doing so.
    only_provider = is_connected and not user.has_usable_password()
    password = kind(user, request.POST if sent == "password" and not only_provider else None)
    password.fields["new_password1"].help_text = "At least 10 characters, and not a common password."
    password.fields["new_password2"].help_text = ""
    zone = TimeZoneForm(request.POST if sent == "zone" else None, initial={"time_zone": _zone_of(request) or "UTC"})
    if password.is_valid():
        update_session_auth_hash(request, password.save())
        messages.success(request, f"Your password is set. You sign in as {user.username}.")
        return redirect("account")
    if zone.is_valid():
        set_time_zone(user, zone.cleaned_data["time_zone"])
        messages.success(request, f"Times are now shown in {zone.cleaned_data['time_zone']}.")
        return redirect("account")
    context: dict[str, object] = {"password": password, "zone": zone, "oidc": oidc}
    context |= {"is_connected": is_connected, "only_provider": only_provider}
    return render(request, "settings/account.html", context)


def _zone_of(request: HttpRequest) -> str:
    own = getattr(request.user, "account", None)
    return own.time_zone if own else ""
