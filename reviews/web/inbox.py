from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviews.access import Access, visible_repositories
from reviews.queries.inbox import open_alerts, open_assignments, repositories_with, waiting_rounds
from reviews.queries.rounds.lists import mark_stale, rounds_in
from reviews.web.actors import actor_of
from reviews.web.paging import page_of

_SIZE = 10
_HEADINGS = {
    "batches": "Waiting for triage",
    "escalations": "Waiting for a decision",
    "running": "Running",
    "requested": "Waiting for fixes",
}


def inbox(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    visible = visible_repositories(actor)
    pages = {name: page_of(request, rows, _SIZE, name) for name, rows in waiting_rounds(actor).items()}
    shown = [round.pk for page in pages.values() for round in page]
    recent = list(rounds_in(visible).exclude(pk__in=shown).order_by("-id")[:5])
    mark_stale([*recent, *(round for page in pages.values() for round in page)])
    context: dict[str, Any] = {
        "alerts": page_of(request, open_alerts(actor), _SIZE, "alerts"),
        "assignments": page_of(request, open_assignments(actor), _SIZE, "assignments"),
        "sections": [(_HEADINGS[name], page) for name, page in pages.items() if page or page.previous],
        "recent": recent,
        "is_empty": not (shown or recent),
        "has_repository": visible.exists(),
        "may_open": repositories_with(actor, Access.REVIEWER).exists(),
    }
    return render(request, "inbox.html", context)
