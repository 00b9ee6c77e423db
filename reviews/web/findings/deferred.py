"""The deferred list."""

from collections import Counter

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from reviews.access import Access
from reviews.actions.decisions.deferrals import decide_deferred
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.models import Appearance, DeferralDecision
from reviews.queries.inbox import repositories_with
from reviews.queries.seats.work import deferring
from reviews.web.actors import actor_of
from reviews.web.filters import Filters
from reviews.web.findings.pages import visible_finding
from reviews.web.paging import page_of

_COUNTED = 25  # times the warning's threshold, so that a long list opens as fast as a short one
_DONE = {"accept": "is accepted, and leaves the list", "carry": "stays on the list"}


class DeferredFilters(Filters):
    repository = forms.ChoiceField()


def deferred_list(request: HttpRequest) -> HttpResponse:
    form = DeferredFilters(request)
    entries, limit = deferring(form.repositories()), load_config().deferred_warning
    oldest = Counter(entries.values_list("appearance__round__repository__name", flat=True)[: _COUNTED * limit])
    page = page_of(request, entries.values_list("appearance", flat=True))
    related = ("finding", "round__repository", "round__generation__seat__ticket")
    page.items = list(Appearance.objects.filter(pk__in=page.items).select_related(*related).order_by("disposition"))
    carried = DeferralDecision.objects.filter(finding__in=[entry.finding_id for entry in page]).order_by("id")
    last_carried = {decision.finding_id: decision for decision in carried}
    context = {
        "form": form,
        "page": page,
        "entries": [(entry, last_carried.get(entry.finding_id)) for entry in page],
        "crowded": sorted((name, count) for name, count in oldest.items() if count > limit),
        "counted_all": oldest.total() < _COUNTED * limit,
        "limit": limit,
        "may_decide": set(repositories_with(actor_of(request), Access.REVIEWER).values_list("pk", flat=True)),
    }
    return render(request, "findings/deferred.html", context)


@require_POST
def decide(request: HttpRequest, id: int) -> HttpResponse:
    actor, choice = actor_of(request), request.POST.get("choice", "")
    finding = visible_finding(actor, id)
    if choice not in DeferralDecision.Choice:
        raise Refusal("bad_choice", "A deferred finding is promoted, accepted or carried.")
    if choice == "promote":
        typed = urlencode({"reason": request.POST.get("reason", "")[:1_000]})
        return redirect(f"{reverse('promote_finding', args=[finding.pk])}?{typed}")
    try:
        decide_deferred(actor, finding, DeferralDecision.Choice(choice), request.POST.get("reason", ""))
    except Refusal as refusal:
        if refusal.code != "reason_required":
            raise
        messages.error(request, refusal.message)
        return redirect("finding", finding.pk)
    messages.info(request, f"{finding.key} {_DONE[choice]}.")
    return redirect(f"{reverse('deferred')}?{urlencode({'repository': request.POST.get('repository', '')})}")
