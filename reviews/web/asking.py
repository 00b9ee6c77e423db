"""A page that explains one action, asks for what it needs, and does it."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from reviews.config import load_config
from reviews.errors import TooLarge
from reviews.rules.text import decode
from reviews.web.forms.drafts import Draft
from reviews.web.forms.edits import Edit
from reviews.web.refusals import refusals_into


def text_field(label: str, help_text: str = "", *, required: bool = False, rows: int = 3, **more: Any) -> forms.Field:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(label=label, help_text=help_text, required=required, widget=widget, **more)


def reason_field(label: str = "Reason", *, required: bool = True) -> forms.Field:
    return text_field(label, "It stays on the record, with your name.", required=required, max_length=10_000)


def choice_field(label: str, choices: dict[str, str]) -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices, widget=forms.RadioSelect, initial=next(iter(choices), None))


def file_or_text(upload: UploadedFile | None, text: str, limit: str) -> str:
    """A browser sends pasted text with CRLF, whatever it had."""
    return text.replace("\r\n", "\n") if upload is None else uploaded_text(upload, limit)


def uploaded_text(upload: UploadedFile, limit: str) -> str:
    """`limit` names one of the settings' limits."""
    if (upload.size or 0) > (most := getattr(load_config().limits, limit)):
        raise TooLarge("The file's size in bytes", limit, most)
    return decode(upload.read())


def ask(
    request: HttpRequest,
    fields: dict[str, forms.Field],
    act: Callable[[dict[str, Any]], object],
    *,
    title: str,
    about: str,
    explanation: str,
    done: str,
    back: str,
    present: dict[str, Any] | None = None,
) -> HttpResponse:
    """With `present`, the form edits those stored values, and `act` gets only the ones that the person changed."""
    posted = request.method == "POST"
    form = forms.Form(request.POST, request.FILES) if posted else forms.Form(initial=request.GET.dict())
    form.fields.update(fields)
    draft, changes = Draft(request), Edit(form, present or {}).changes()
    if changes is not None:
        with refusals_into(form):
            act(form.cleaned_data if present is None else changes)
            draft.discard()
            messages.info(request, done)  # an empty one is not shown
            return redirect(back)
    draft.follow(form)
    context = {"form": form, "draft": draft, "title": title, "about": about, "explanation": explanation, "back": back}
    return render(request, "ask.html", context, status=400 if form.errors else 200)
