"""A person who is a remote reviewer reads their assignment, and reports."""

import json
import re

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from reviews.access import Access, require
from reviews.actions.decisions.submissions import submit_report
from reviews.queries.rounds.assignments import find_assignment, state_of
from reviews.queries.rounds.jobs import files_at_head, jobs_for
from reviews.reviewers.briefing.briefs import write_assignment
from reviews.reviewers.briefing.reply_format import describe_reply
from reviews.web.actors import actor_of
from reviews.web.asking import uploaded_text
from reviews.web.forms.drafts import Draft
from reviews.web.paging import whole_number
from reviews.web.refusals import refusals_into
from reviews.web.rounds.report_checks import check_report
from reviews.web.rounds.report_form import MOST_FINDINGS, ReportForm

_MOST_FILES = 50


class FileForm(forms.Form):
    file = forms.FileField(label="Report file", help_text="JSON, YAML, SARIF, rdjson or `VERDICT:` text.")


def assignment_page(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    assignment = find_assignment(actor, id)
    require(actor, assignment.round.repository, Access.REVIEWER)
    (job,) = jobs_for(assignment.round, [assignment])
    pressed, draft = request.POST.get("do", ""), Draft(request)
    form = ReportForm(job, request.POST if pressed in ("add", "report") else None, _rows_wanted(request, draft))
    draft.follow(*form.parts())
    if pressed == "add":
        return redirect(f"{request.path}?findings={len(form.findings) + 1}#last-finding")
    upload = FileForm(request.POST, request.FILES) if pressed == "upload" else FileForm()
    if pressed == "report":
        check_report(form, job, assignment.round.policy, files_at_head(assignment.round, job.packet))
    report = form.report() if pressed == "report" else None
    if report is not None or upload.is_valid():
        with refusals_into(upload if upload.is_bound else form.whole):
            if report is None:
                raw = uploaded_text(upload.cleaned_data["file"], "report_bytes")
            else:
                raw = json.dumps(report, indent=2, ensure_ascii=False)
            submit_report(actor, assignment, raw)
            draft.discard()
            messages.success(request, "Your report is in.")
            return redirect("round", assignment.round_id)
    failed, files = pressed in ("report", "upload"), (job.packet.bound or job.packet).files
    context = {
        "assignment": assignment,
        "state": state_of(assignment),
        "round": assignment.round,
        "packet": job.packet,
        "files": files[:_MOST_FILES],
        "unlisted": len(files[_MOST_FILES:]),
        "draft": draft,
        "brief": write_assignment(job).removesuffix(describe_reply(job)),
        "form": form,
        "upload": upload,
        "failed": failed,
        "may_add": 0 < len(form.findings) < MOST_FINDINGS,
    }
    return render(request, "assignment.html", context, status=400 if failed else 200)


def _rows_wanted(request: HttpRequest, draft: Draft) -> int:
    """As many findings as the page had, or as the draft has."""
    typed = (re.match(r"findings-(\d{1,3})-", name) for name, value in draft.fields().items() if value)
    asked = whole_number(request.POST.get("findings") or request.GET.get("findings")) or 1
    return asked if request.method == "POST" else max([asked, *(int(row[1]) + 1 for row in typed if row)])
