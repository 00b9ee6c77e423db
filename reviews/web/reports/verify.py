from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe

from reviews.access import visible_repositories
from reviews.actions.admin.signing_keys import present_key
from reviews.errors import Refusal
from reviews.formats.proof import Export, read_checkpoints
from reviews.formats.signed.archives import is_archive
from reviews.formats.signed.envelopes import is_envelope
from reviews.formats.signed.keys import public_pem
from reviews.models import Redaction
from reviews.queries.signed.statements import public_keys, signed_checkpoints
from reviews.queries.verify import examine_for, present_checkpoints
from reviews.web.actors import actor_of
from reviews.web.asking import uploaded_text
from reviews.web.refusals import refusals_into
from reviews.web.reports.filters import tabs


class VerifyForm(forms.Form):
    checkpoints = forms.CharField(
        label="Checkpoints that you kept",
        required=False,
        widget=forms.Textarea({"rows": 3, "class": "mono", "placeholder": "repository:sequence:hash"}),
        help_text="One a line. With them, a journal that was cut off or written anew is found too.",
    )
    export = forms.FileField(
        label="A JSON export",
        required=False,
        help_text="It is checked for edits, and its seals are held against the ledger.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
def verify(request: HttpRequest) -> HttpResponse:
    """Checking reads every row, so it waits to be asked."""
    repositories = visible_repositories(actor_of(request))
    form = VerifyForm(request.POST, request.FILES) if request.method == "POST" else VerifyForm()
    context = {
        "tabs": tabs(request, "verify"),
        "form": form,
        "present": present_checkpoints(repositories),
        "redactions": Redaction.objects.filter(repository__in=repositories)
        .select_related("repository")
        .order_by("-id"),
    }
    if form.is_valid():
        with refusals_into(form):
            context |= _checked(request, form.cleaned_data["checkpoints"], form.cleaned_data["export"])
    return render(request, "reports/verify.html", context, status=400 if form.errors else 200)


@require_safe
def key(request: HttpRequest) -> HttpResponse:
    return _file("ledger.pem", public_pem(present_key().public_key()))


@require_safe
def checkpoints(request: HttpRequest) -> HttpResponse:
    lines = signed_checkpoints(present_checkpoints(visible_repositories(actor_of(request))), present_key())
    return _file("checkpoints.jsonl", "".join(f"{line}\n" for line in lines))


def _file(name: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(text, content_type="text/plain", headers=headers)


def _checked(request: HttpRequest, kept: str, file: UploadedFile | None) -> dict[str, Any]:
    marks, problems, unsealed = read_checkpoints(kept, public_keys()) if kept else [], [], 0
    if file:
        text = uploaded_text(file, "report_bytes")
        if is_envelope(text) or is_archive(text[:4].encode()):
            raise Refusal("key_needed", f"{file.name} is no JSON export. `review-ledger verify` checks a signed file.")
        try:
            export = Export(text)
        except Refusal as refusal:
            raise Refusal(refusal.code, f"{file.name} does not verify. {refusal}") from None
        marks, problems = marks + export.checkpoints(), export.problems()
        unsealed = len(export.records) - len(export.checkpoints())
    result = examine_for(actor_of(request), marks)
    return {
        "result": result,
        "problems": problems + result.problems,
        "marks": marks,
        "file": file,
        "unsealed": unsealed,
    }
