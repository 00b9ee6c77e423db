"""Outgoing webhooks and alert email, with what became of their latest deliveries."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reviews.actions.admin import webhooks
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.models import Delivery, Repository, Webhook
from reviews.rules.text import counted
from reviews.rules.vocabulary import EventKind
from reviews.web.actors import actor_of
from reviews.web.forms.repeats import shown_once
from reviews.web.paging import newest_first
from reviews.web.refusals import refusals_into


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address", widget=forms.URLInput, help_text="Only its host and its last characters are shown again."
    )
    form = forms.ChoiceField(choices=Webhook.Form.choices)
    repository = forms.ModelChoiceField(Repository.objects.order_by("name"), required=False, empty_label="All")
    kinds = forms.MultipleChoiceField(
        label="Events",
        choices=[(kind.value, kind.replace("_", " ")) for kind in EventKind],
        initial=list(webhooks.USUAL_KINDS),
        widget=forms.CheckboxSelectMultiple,
    )


@never_cache
def webhooks_page(request: HttpRequest) -> HttpResponse:
    actor, added = actor_of(request), None
    existing = webhooks.webhooks(actor)
    form = WebhookForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_into(form):
            added, form = webhooks.add_webhook(actor, **form.cleaned_data), WebhookForm()
    page = newest_first(request, Delivery.objects.select_related("webhook", "user", "event"), 20)
    context = {"webhooks": existing, "added": added, "form": form, "mail": load_config().mail, "page": page}
    response = render(request, "settings/webhooks.html", context, status=400 if form.errors else 200)
    return shown_once(response) if added else response


@require_POST
def change(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    match request.POST.get("do"):
        case "test":
            delivery = webhooks.send_test(actor, id)
            if delivery.fault:
                messages.error(request, f"The test did not arrive. {delivery.fault}")
            else:
                messages.success(request, "The test has arrived.")
        case "resend":
            messages.success(request, f"Trying {counted(webhooks.send_again(actor, id), 'event')} again.")
        case "remove":
            webhooks.remove_webhook(actor, id)
            messages.success(request, "The webhook is removed.")
        case _:
            raise Refusal("bad_form", "The form did not say what to do.")
    return redirect("webhooks")
