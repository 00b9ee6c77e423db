"""The triage page, which shows a waiting batch with the person's drafts."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from reviews.actions.decisions.triage import batch_version
from reviews.errors import NotFound
from reviews.models import Appearance, Round
from reviews.queries.drafts import drafted_batch, drafts_on, in_first_order, narrowed, standing_drafts, tally
from reviews.queries.following.repeated_drops import ignore_offers
from reviews.queries.lookup import find_round
from reviews.queries.rounds.outline import assessed, outline
from reviews.queries.rounds.regroupings import own_regroupings
from reviews.rules.labels import ROUTES
from reviews.rules.vocabulary import RoundState, Severity, Stage
from reviews.web.actors import actor_of
from reviews.web.findings.excerpts import finding_in_full
from reviews.web.findings.shortcuts import SHORTCUTS
from reviews.web.findings.triage_posts import filters_in, note_draft, take_post
from reviews.web.paging import PAGE_SIZE, page_of
from reviews.web.rounds.overview import round_context

_ONLY = {
    "changed": "Changed by me",
    **ROUTES,
    "in_scope": "In scope",
    "out_of_scope": "Out of scope",
    "agreed": "Raised by several",
}


@never_cache
def triage(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    if request.method == "POST":
        return take_post(request, find_round(actor, id))
    context = round_context(request, id)
    round, record = context["round"], context["record"]
    draft = note_draft(request, round)
    context |= {"draft": draft, "note": draft.fields().get("note", "")}
    if round.state != RoundState.TRIAGE or not context["may"]["reviewer"]:
        page = page_of(request, drafts_on(round, actor.user_id))
        return render(request, "triage/over.html", context | {"page": page})
    # Read first: a batch that changes while the page is built is then refused, not decided unseen.
    version = batch_version(round)
    batch, filters = in_first_order(drafted_batch(round, actor.user_id), round), filters_in(request.GET)
    listed = narrowed(batch, filters)
    key, number = _cursor(request, batch, listed)
    page = page_of(request, listed.values("id", "finding", "route", "draft_reason"), number=number)
    findings = assessed(Appearance.objects.filter(pk__in=[row["id"] for row in page]), record)
    own = standing_drafts().filter(user=actor.user_id, finding__in=[row["finding"] for row in page])
    set_aside = dict(own.values_list("finding", "before_merge"))
    rows = [row | {"record": findings[row["id"]], "before_merge": set_aside.get(row["finding"])} for row in page]
    current = next((row for row in rows if row["record"].id == key), rows[0] if rows else None)
    context |= {
        "version": version,
        "page": page,
        "batch": rows,
        "current": current,
        "tally": tally(batch),
        "filters": filters,
        "routes": ROUTES,
        "severities": list(Severity),
        "only": _ONLY,
        "reviewers": list(dict.fromkeys(a.reviewer for a in record.assignments if a.stage is not Stage.CHECK)),
        "offers": ignore_offers(round),
        "shortcuts": SHORTCUTS,
        "regroupings": own_regroupings(round, actor.name),
    }
    if current:
        context |= finding_in_full(round, record, _seen(round, current["id"]))
    return render(request, "triage/batch.html", context)


def pane(request: HttpRequest, id: int, appearance: int) -> HttpResponse:
    round = find_round(actor_of(request), id)
    return render(request, "triage/pane.html", finding_in_full(round, outline(round), _seen(round, appearance)))


def _cursor(request: HttpRequest, batch: QuerySet[Any], listed: QuerySet[Any]) -> tuple[str, int | None]:
    """The finding to start on, and its page. Pages turn by finding, since a decision can take rows out of a filter."""
    show, after, before = (request.GET.get(name, "") for name in ("show", "after", "before"))
    if not (show or after or before):
        return "", None
    keys = list(listed.values_list("finding__key", flat=True))
    if not show:
        order, passes = list(batch.values_list("finding__key", flat=True)), set(keys)
        order = order if after else order[::-1]
        beyond = order[order.index(after or before) + 1 :] if (after or before) in order else []
        show = next((key for key in beyond if key in passes), "")
    return show, keys.index(show) // PAGE_SIZE + 1 if show in keys else None


def _seen(round: Round, appearance: int) -> Appearance:
    if seen := round.appearances.select_related("revision__diff").filter(pk=appearance).first():
        return seen
    raise NotFound("unknown_finding", f"Round {round.pk} has no such finding.")
