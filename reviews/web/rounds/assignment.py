"""A person who is a remote reviewer reads their assignment, and reports."""

import json

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from reviews.access import Access, require
from reviews.actions.decisions.submissions import submit_report
from reviews.queries.rounds.assignments import find_assignment, state_of
from reviews.queries.rounds.jobs import jobs_for
from reviews.reviewers.briefing.briefs import write_assignment
from reviews.reviewers.briefing.reply_format import describe_reply
from reviews.web.actors import actor_of
from reviews.web.asking import uploaded_text
from reviews.web.paging import whole_number
from reviews.web.refusals import refusals_into
from reviews.web.rounds.report_form import MOST_FINDINGS, ReportForm

_MOST_FILES = 50


class FileForm(forms.Form):
    file = forms.FileField(label="Report file", help_text="JSON, YAML, SARIF, rdjson or `VERDICT:` text.")


def assignment_page(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    assignment = find_assignment(actor, id)
    require(actor, assignment.round.repository, Access.REVIEWER)
    (job,) = jobs_for(assignment.round, [assignment])
    pressed = request.POST.get("do", "")
    findings = min((whole_number(request.POST.get("findings")) or 1) + (pressed == "add"), MOST_FINDINGS)
    form = ReportForm(job, request.POST if pressed in ("add", "report") else None, findings)
    upload = FileForm(request.POST, request.FILES) if pressed == "upload" else FileForm()
    report = form.report() if pressed == "report" else None
    if report is not None or upload.is_valid():
        with refusals_into(upload if upload.is_bound else form.whole):
            if report is None:
                raw = uploaded_text(upload.cleaned_data["file"], "report_bytes")
            else:
                raw = json.dumps(report, indent=2, ensure_ascii=False)
            submit_report(actor, assignment, raw)
            messages.success(request, "Your report is in.")
            return redirect("round", assignment.round_id)
    failed = pressed in ("report", "upload")
    context = {
        "assignment": assignment,
        "state": state_of(assignment),
        "round": assignment.round,
        "packet": job.packet,
        "files": (job.packet.bound or job.packet).files[:_MOST_FILES],
        "brief": write_assignment(job).removesuffix(describe_reply(job)),
        "form": form,
        "upload": upload,
        "failed": failed,
        "may_add": 0 < len(form.findings) < MOST_FINDINGS,
    }
    return render(request, "assignment.html", context, status=400 if failed else 200)
