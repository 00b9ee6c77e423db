"""The list of rounds."""

import re

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviews.queries.following.people import names_of, written_by
from reviews.queries.rounds.lists import mark_stale, rounds_in
from reviews.queries.words import containing, naming_round, search_words
from reviews.rules.labels import INTEGRITIES
from reviews.rules.vocabulary import Outcome, RoundState
from reviews.web.filters import Filters, options
from reviews.web.paging import newest_first

_NUMBER = re.compile(r"\bround (\d{1,9})\b", re.IGNORECASE | re.ASCII)


class RoundFilters(Filters):
    q = forms.CharField(label="Search", widget=forms.SearchInput)
    repository = forms.ChoiceField()
    state = forms.ChoiceField(choices=options(RoundState))
    outcome = forms.ChoiceField(choices=options(Outcome))
    integrity = forms.ChoiceField(label="Reports", choices={"": "Any"} | INTEGRITIES)
    author = forms.CharField(widget=forms.TextInput({"size": 12}))


def round_list(request: HttpRequest) -> HttpResponse:
    form = RoundFilters(request)
    chosen = form.chosen()
    rows = rounds_in(form.repositories())
    search = chosen.get("q", "")
    if number := _NUMBER.search(search):
        rows, search = rows.filter(number=number[1]), _NUMBER.sub("", search)
    for word in search_words(search):
        rows = rows.filter(containing(word, "title", "author", "policy_name") | naming_round(word))
    if author := chosen.get("author"):
        rows = rows.filter(written_by(names_of(author)))
    exact = {name: chosen[name] for name in ("state", "outcome", "integrity") if name in chosen}
    page = newest_first(request, rows.filter(**exact) if form.is_valid() else rows.none())
    mark_stale(page)
    return render(request, "rounds/list.html", {"form": form, "page": page})
