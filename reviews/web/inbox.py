from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviews.access import Access, visible_repositories
from reviews.queries.following.people import written_by
from reviews.queries.inbox import open_alerts, open_assignments, owned_findings, repositories_with, waiting_rounds
from reviews.queries.rounds.lists import mark_stale, rounds_in
from reviews.web.actors import actor_of
from reviews.web.paging import page_of

_SIZE = 10
_SEARCHED = 500
_HEADINGS = {
    "batches": "Waiting for triage",
    "escalations": "Waiting for a decision",
    "running": "Running",
    "requested": "Waiting for fixes",
}


def inbox(request: HttpRequest, mine: bool = False) -> HttpResponse:
    actor = actor_of(request)
    visible = visible_repositories(actor)
    pages = {name: page_of(request, rows, _SIZE, name) for name, rows in waiting_rounds(actor, mine=mine).items()}
    shown = [round.pk for page in pages.values() for round in page]
    others = rounds_in(visible).exclude(pk__in=shown).order_by("-id")
    if mine:
        # Without a bound, somebody who never wrote a change would have every round's authors read.
        newest = list(others.values_list("pk", flat=True)[:_SEARCHED])
        others = others.filter(written_by([actor.name, *actor.aliases]), pk__in=newest)
    recent, alerts = list(others[:5]), open_alerts(actor)
    if mine:
        alerts = alerts.filter(round__repository__in=repositories_with(actor, Access.LEAD))
    mark_stale([*recent, *(round for page in pages.values() for round in page)])
    context: dict[str, Any] = {
        "alerts": page_of(request, alerts, _SIZE, "alerts"),
        "assignments": page_of(request, open_assignments(actor), _SIZE, "assignments"),
        "owned": page_of(request, owned_findings(actor), _SIZE, "owned"),
        "mine": mine,
        "sections": [(_HEADINGS[name], page) for name, page in pages.items() if page or page.previous],
        "recent": recent,
        "is_empty": not (shown or recent or mine),
        "has_repository": visible.exists(),
        "may_open": repositories_with(actor, Access.REVIEWER).exists(),
    }
    return render(request, "inbox.html", context)
