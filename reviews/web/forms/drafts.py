"""What a person types is kept until they send it. `drafts.js` saves each field as it changes."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.forms import BaseForm, FileField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from reviews.errors import Refusal
from reviews.models import FormDraft
from reviews.rules.text import clean, digest
from reviews.web.forms.edits import SHOWN

_NOT_TYPED = ("csrfmiddlewaretoken", "draft", "do")


class Draft:
    """One person's draft of the form at the address `page`. `parts/draft.html` puts it on the page."""

    def __init__(self, request: HttpRequest, page: str = "") -> None:
        self.page = page or request.path
        self._own: dict[str, Any] = {"user_id": request.user.pk, "page": digest(self.page)}
        self.restored = False

    def fields(self) -> dict[str, str]:
        return FormDraft.objects.filter(**self._own).values_list("fields", flat=True).first() or {}

    def keep(self, fields: Mapping[str, object]) -> None:
        """The other fields stay as they are, so that two tabs do not undo each other."""
        if typed := {clean(name): clean(str(value)) for name, value in fields.items() if name not in _NOT_TYPED}:
            with transaction.atomic():
                row, _ = FormDraft.objects.select_for_update().get_or_create(**self._own)
                row.fields |= typed
                row.save()

    def discard(self) -> None:
        FormDraft.objects.filter(**self._own).delete()

    def follow(self, *forms: BaseForm) -> None:
        """For forms that are about to be shown: one that was posted is kept, and a fresh one gets the draft."""
        kept, typed = self.fields(), {}
        for form in forms:
            for field in form:
                name = field.html_name
                if isinstance(field.field, FileField):
                    continue
                if not form.is_bound and name in kept:
                    value = field.field.widget.value_from_datadict(kept, {}, name)
                    self.restored |= not field.is_hidden and field.field.has_changed(field.initial, value)
                    form.initial[field.name] = field.initial = value
                elif form.is_bound and not field.is_hidden and (name in kept or field.name in form.changed_data):
                    typed[name] = form.data.get(name, "")
                    typed |= {SHOWN + name: form.data[SHOWN + name]} if SHOWN + name in form.data else {}
        self.keep(typed)


@require_POST
def save_draft(request: HttpRequest) -> HttpResponse:
    """The script posts the fields that changed. Without it, a button posts the whole form."""
    page = request.POST.get("draft", "")
    if not page.startswith("/") or not url_has_allowed_host_and_scheme(page, None):
        raise Refusal("bad_form", "The form did not say which page it is on.")
    if request.POST.get("do") == "discard":
        Draft(request, page).discard()
        return redirect(page)
    Draft(request, page).keep(request.POST.dict())
    if "HX-Request" in request.headers:
        return HttpResponse("Draft saved.")
    messages.info(request, "Your draft is saved.")
    return redirect(page)
