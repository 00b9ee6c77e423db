"""Findings across pull requests, a finding's permanent page, and resolving one."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from reviews.access import Access, Actor, require, visible_repositories
from reviews.actions.decisions.follow_ups import reopens_as
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.errors import NotFound
from reviews.models import Appearance, Finding, WorkItem
from reviews.queries.following.courses import tracked
from reviews.queries.following.story import same_elsewhere
from reviews.queries.lookup import find_round
from reviews.queries.rounds.outline import outline
from reviews.queries.search import finding_rows, last_appearance, newest_appearances, present_standings, statuses
from reviews.queries.seats.timelines import finding_history
from reviews.queries.seats.work import deferred
from reviews.rules.following.course import Course
from reviews.rules.labels import ROUTES, STATUSES
from reviews.rules.vocabulary import ArtifactKind, ResolutionKind, Severity, Status
from reviews.web.actors import actor_of, may
from reviews.web.asking import ask, choice_field, text_field, uploaded_text
from reviews.web.filters import Filters, options
from reviews.web.findings.excerpts import finding_in_full
from reviews.web.paging import PAGE_SIZE, Page, link_with, newest_first, page_of

_SEARCHED_FOR_STATUS = 1_000
_ELSEWHERE = 20


class FindingFilters(Filters):
    q = forms.CharField(label="Search", widget=forms.SearchInput)
    repository = forms.ChoiceField()
    severity = forms.ChoiceField(choices=options(Severity))
    disposition = forms.ChoiceField(choices={"": "Any"} | ROUTES)
    status = forms.ChoiceField(choices={"": "Any"} | STATUSES)
    category = forms.CharField(widget=forms.TextInput({"size": 9}))
    reviewer = forms.CharField(widget=forms.TextInput({"size": 9}))
    owner = forms.CharField(widget=forms.TextInput({"size": 9}))
    alert = forms.BooleanField(label="Alerts")


def finding_list(request: HttpRequest) -> HttpResponse:
    form = FindingFilters(request)
    rows = newest_appearances(form.repositories(), form.chosen()).only("id", "finding")
    status = form.chosen().get("status")
    page = _with_status(request, rows, status) if status else newest_first(request, rows)
    context = {"form": form, "page": page, "rows": finding_rows([row.pk for row in page])}
    return render(request, "findings/list.html", context | {"searched": _SEARCHED_FOR_STATUS})


def _with_status(request: HttpRequest, rows: QuerySet[Appearance], status: str) -> Page:
    """A status is worked out, not stored, so each page looks through a bounded number of findings."""
    window = newest_first(request, rows, _SEARCHED_FOR_STATUS)
    now = statuses({row.finding_id for row in window})
    found = [row for row in window if now.get(row.finding_id, Status.UNTRIAGED) == status]
    if len(found) <= PAGE_SIZE:
        return Page(found, window.previous, window.next)
    if "after" in request.GET:
        return Page(found[-PAGE_SIZE:], link_with(request, after=found[-PAGE_SIZE].pk), window.next)
    return Page(found[:PAGE_SIZE], window.previous, link_with(request, before=found[PAGE_SIZE - 1].pk))


def finding_page(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    identity = visible_finding(actor, id)
    (seen,) = finding_rows([last_appearance(identity).pk])
    state, stands = tracked([id]).get(id), present_standings([id]).get(id)
    if stands and seen.finding_id != id:
        seen.status, seen.route = stands[0].status, stands[0].disposition
    round = find_round(actor, seen.round_id)
    context: dict[str, Any] = {
        "identity": identity,
        "round": round,
        "state": state,
        "is_ticket": stands and stands[0].is_ticket and state and state.now.course is not Course.FIXED,
        "may_reopen": state and stands and reopens_as(state, *stands),
        "elsewhere": same_elsewhere(identity)[:_ELSEWHERE],
        "may": may(request, round.repository),
        "page": page_of(request, finding_history(identity)),
        "work_item": WorkItem.objects.filter(finding=identity).first(),
        "is_deferred": deferred([round.repository]).filter(finding=identity).exists(),
        "successors": identity.seat.findings.filter(key__in=seen.supersession.into if seen.status == "merged" else []),
    }
    context |= finding_in_full(round, outline(round), seen)
    context["finding"] = context["finding"].model_copy(update={"id": identity.key})
    return render(request, "findings/finding.html", context)


def resolve(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    finding = visible_finding(actor, id)
    ticket = finding.seat.ticket
    require(actor, ticket.repository, Access.REVIEWER)
    kinds = {
        "addressed": "Addressed: a revision fixes it",
        "superseded": "Superseded: it no longer applies",
        "withdrawn": "Withdrawn: it should not have been raised",
    }
    fields = {
        "kind": choice_field("Resolution", kinds),
        "revision": forms.CharField(required=False, max_length=500, help_text="Left empty, the head of its branch."),
        "file": forms.FileField(label="Or the new version itself", required=False),
        "reason": text_field("Reason", "Needed to withdraw it.", max_length=10_000),
    }
    explanation = "The next round audits what you claim. Only withdrawing settles a finding by itself."
    if (stands := present_standings([id]).get(id)) and stands[0].is_ticket:
        explanation = "It became a ticket, which no round audits. Naming the commit that fixes it closes it."
        fields["revision"].help_text = "The commit that fixes it."
        open_to = ("addressed", "withdrawn") if stands[0].status is Status.ROUTED else ("addressed",)
        fields["kind"] = choice_field("Resolution", {kind: kinds[kind] for kind in open_to})
    if finding.round.artifact.kind not in (ArtifactKind.DIFF, ArtifactKind.DOCUMENT):
        del fields["file"]
    else:
        fields["file"].help_text = "To resolve all at once, give it with the next round, and tick the box there."

    def act(given: dict[str, Any]) -> None:
        text = uploaded_text(given["file"], "diff_bytes") if given.get("file") else None
        kind = ResolutionKind(given["kind"])
        resolve_finding(actor, finding, kind, revision=given["revision"], reason=given["reason"], text=text)

    to_ticket = reverse("ticket", args=[ticket.repository.name, ticket.number])
    return ask(
        request,
        fields,
        act,
        title="Resolve the finding",
        about=f"{finding.key}: {last_appearance(finding).title}",
        explanation=explanation,
        done=f"Your resolution of {finding.key} is on the record.",
        back=to_ticket if request.GET.get("from") == "ticket" else reverse("finding", args=[finding.pk]),
    )


def visible_finding(actor: Actor, id: int) -> Finding:
    visible = Finding.objects.filter(round__repository__in=visible_repositories(actor))
    if finding := visible.select_related("seat__ticket__repository", "round__artifact").filter(pk=id).first():
        return finding
    raise NotFound("unknown_finding", f"There is no finding {id}.")
