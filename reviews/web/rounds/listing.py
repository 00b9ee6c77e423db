"""The list of rounds."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviews.queries.rounds.lists import mark_stale, rounds_in
from reviews.rules.vocabulary import Integrity, Outcome, RoundState
from reviews.web.filters import Filters, options
from reviews.web.paging import newest_first

_LOOKUPS = {"state": "state", "outcome": "outcome", "integrity": "integrity", "author": "author__iexact"}


class RoundFilters(Filters):
    q = forms.CharField(label="Title", widget=forms.SearchInput)
    repository = forms.ChoiceField()
    state = forms.ChoiceField(choices=options(RoundState))
    outcome = forms.ChoiceField(choices=options(Outcome))
    integrity = forms.ChoiceField(choices=options(Integrity))
    author = forms.CharField(widget=forms.TextInput({"size": 12}))


def round_list(request: HttpRequest) -> HttpResponse:
    form = RoundFilters(request)
    chosen = form.chosen()
    rows = rounds_in(form.repositories()).filter(title__icontains=chosen.get("q", ""))
    exact = {lookup: chosen[name] for name, lookup in _LOOKUPS.items() if name in chosen}
    page = newest_first(request, rows.filter(**exact) if form.is_valid() else rows.none())
    mark_stale(page)
    return render(request, "rounds/list.html", {"form": form, "page": page})
