"""What the report pages share: their tabs, and filters that follow the reader from one to the next."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from reviews.access import visible_repositories
from reviews.analytics.catalogue import TOPICS
from reviews.analytics.selection import FILTERS, Selection, select
from reviews.errors import Refusal
from reviews.models import Assignment, Round
from reviews.web.actors import actor_of

_SUGGESTED_FROM = 300  # rounds


def tabs(request: HttpRequest, current: str) -> list[tuple[str, str, bool]]:
    query = urlencode({name: value for name in (*FILTERS, "time_zone") if (value := request.GET.get(name))})
    titles = {name: topic.title for name, topic in TOPICS.items()} | {"replay": "Replay"}
    found = [(name, title, reverse("report", args=[name])) for name, title in titles.items()]
    found += [("export", "Export", reverse("export_range")), ("verify", "Verify", reverse("verify"))]
    return [(title, f"{url}?{query}" if query else url, name == current) for name, title, url in found]


def filter_context(request: HttpRequest, selection: Selection, current: str) -> dict[str, Any]:
    newest = Round.objects.filter(repository__in=selection.repositories).order_by("-id")
    recent = list(newest.values_list("id", "author", "policy_name")[:_SUGGESTED_FROM])
    reviewers = Assignment.objects.filter(round__in=[pk for pk, _, _ in recent]).values_list("reviewer", flat=True)
    return {
        "tabs": tabs(request, current),
        "selection": selection,
        "repositories": visible_repositories(actor_of(request)).order_by("name").values_list("name", flat=True),
        "suggested": [
            ("author", selection.author, sorted({author for _, author, _ in recent})),
            ("reviewer", selection.reviewer, sorted(set(reviewers))),
            ("policy", selection.policy, sorted({policy for _, _, policy in recent})),
        ],
    }


def filters_checked(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Dates that cannot be used come back in the form, with the other filters as they were."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: str) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except Refusal as refusal:
            if refusal.code != "bad_filter":
                raise
            rest = select(actor_of(request), request.GET.dict() | {"since": "", "until": ""})
            context = filter_context(request, rest, arguments.get("topic", "")) | {"bad_filter": refusal.message}
            return render(request, "reports/bad_filter.html", context, status=400)

    return checked
